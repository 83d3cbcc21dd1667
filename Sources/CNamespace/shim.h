// Swift can call neither macros nor variadic functions, and does not see the GNU extensions of the C library.
// Each function returns -1 and sets errno if it fails.

#ifdef __linux__

#include <linux/sched.h>
#include <net/if.h>
#include <string.h>
#include <sys/ioctl.h>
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

#endif
