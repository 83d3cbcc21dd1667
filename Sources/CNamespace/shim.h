// Swift can call neither macros nor variadic functions, and does not see the GNU extensions of the C library.
// Each function returns -1 and sets errno if it fails.

#ifdef __linux__

#include <errno.h>
#include <linux/rtnetlink.h>
#include <linux/sched.h>
#include <net/if.h>
#include <netinet/in.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

static inline int cassette_unshare(int flags) {
    return (int)syscall(SYS_unshare, flags);
}

static inline int cassette_bring_up_loopback(int any_socket) {
    struct ifreq request = {.ifr_name = "lo"};
    if (ioctl(any_socket, SIOCGIFFLAGS, &request) != 0) return -1;
    request.ifr_flags |= IFF_UP;
    return ioctl(any_socket, SIOCSIFFLAGS, &request);
}

// Sends a descriptor over a Unix socket, with one byte.
static inline int cassette_send_descriptor(int channel, int descriptor) {
    char byte = 0;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {0};
    struct iovec data = {.iov_base = &byte, .iov_len = 1};
    struct msghdr message = {
        .msg_iov = &data, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
    struct cmsghdr *header = CMSG_FIRSTHDR(&message);
    header->cmsg_level = SOL_SOCKET;
    header->cmsg_type = SCM_RIGHTS;
    header->cmsg_len = CMSG_LEN(sizeof(int));
    memcpy(CMSG_DATA(header), &descriptor, sizeof(int));
    return sendmsg(channel, &message, 0) == 1 ? 0 : -1;
}

// Receives one message and returns its length. If it carries a descriptor, that is stored.
static inline long cassette_receive(int channel, void *buffer, size_t size, int *descriptor) {
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {0};
    struct iovec data = {.iov_base = buffer, .iov_len = size};
    struct msghdr message = {
        .msg_iov = &data, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
    long count = recvmsg(channel, &message, MSG_CMSG_CLOEXEC);
    struct cmsghdr *header = count > 0 ? CMSG_FIRSTHDR(&message) : NULL;
    if (header && header->cmsg_type == SCM_RIGHTS) memcpy(descriptor, CMSG_DATA(header), sizeof(int));
    return count;
}

// Gives the loopback interface one more address.
static inline int cassette_add_address(int netlink, const struct sockaddr *address) {
    int is_ipv4 = address->sa_family == AF_INET;
    size_t size = is_ipv4 ? 4 : 16;
    struct {
        struct nlmsghdr header;
        struct ifaddrmsg interface;
        struct rtattr attribute;
        char address[16];
    } request = {
        .header = {
            .nlmsg_len = NLMSG_LENGTH(sizeof(struct ifaddrmsg)) + RTA_LENGTH(size), .nlmsg_type = RTM_NEWADDR,
            .nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK | NLM_F_CREATE},
        // Loopback is the first interface of every namespace.
        .interface = {
            .ifa_family = address->sa_family, .ifa_prefixlen = size * 8, .ifa_flags = IFA_F_NODAD, .ifa_index = 1},
        .attribute = {.rta_len = RTA_LENGTH(size), .rta_type = IFA_LOCAL}};
    const void *bytes = is_ipv4 ? (const void *)&((const struct sockaddr_in *)address)->sin_addr
                                : (const void *)&((const struct sockaddr_in6 *)address)->sin6_addr;
    memcpy(request.address, bytes, size);
    struct {
        struct nlmsghdr header;
        struct nlmsgerr result;
    } reply;
    if (send(netlink, &request, request.header.nlmsg_len, 0) < 0 || recv(netlink, &reply, sizeof reply, 0) < 0) return -1;
    errno = -reply.result.error;
    return errno == 0 || errno == EEXIST ? 0 : -1;
}

// Shows `file` in the place of `original`, to this process and its children alone.
static inline int cassette_replace_file(const char *original, const char *file) {
    if (cassette_unshare(CLONE_NEWNS) != 0 || mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) != 0) return -1;
    return mount(file, original, NULL, MS_BIND, NULL);
}

// Starts a process that stays in our namespaces and answers `cassette_request_socket` until `channel` ends.
// It becomes our parent's child, so that the command that we become has no child that it does not know.
// Returns its process id.
static inline pid_t cassette_start_socket_maker(int channel, int descriptor_to_close) {
    pid_t maker = (pid_t)syscall(SYS_clone, CLONE_PARENT | SIGCHLD, 0, 0, 0, 0);
    if (maker != 0) return maker;
    // In a session of its own, it gets no signal from the terminal.
    setsid();
    close(descriptor_to_close);
    for (int stream = 0; stream < 3; stream++) close(stream);
    int family;
    while (recv(channel, &family, sizeof family, 0) == sizeof family) {
        int made = socket(family, family == AF_NETLINK ? SOCK_RAW : SOCK_STREAM, 0);
        if (made < 0 || cassette_send_descriptor(channel, made) != 0) send(channel, &errno, sizeof errno, 0);
        close(made);
    }
    _exit(0);
}

// Returns a new socket of the socket maker's namespace: one for routing if the family is netlink, and otherwise TCP.
static inline int cassette_request_socket(int channel, int family) {
    int descriptor = -1;
    int code = EPIPE;
    if (send(channel, &family, sizeof family, MSG_NOSIGNAL) < 0) return -1;
    cassette_receive(channel, &code, sizeof code, &descriptor);
    if (descriptor < 0) errno = code;
    return descriptor;
}

#endif
