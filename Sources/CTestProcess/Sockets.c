// On Linux, a function of the program takes the place of the C library's for every library that the program loads.
// These two ask CassetteKit first, so that they see the clients which do not use URLSession.

#if defined(__linux__) && !defined(__ANDROID__)

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include <dlfcn.h>
#include <errno.h>
#include <netdb.h>
#include <stddef.h>

#include "TestProcess.h"

/// This is libdispatch's function. Given null, it names the queue that the thread is running.
extern const char *dispatch_queue_get_label(void *queue);

/// CassetteKit resolves addresses while it decides, and must not be asked about those.
static _Thread_local bool is_deciding = false;

int connect(int socket, const struct sockaddr *address, socklen_t length) {
    bool is_internet = address != NULL && (address->sa_family == AF_INET || address->sa_family == AF_INET6);
    if (is_internet && !is_deciding) {
        is_deciding = true;
        bool is_allowed = cassette_may_connect(address, length, dispatch_queue_get_label(NULL));
        is_deciding = false;
        if (!is_allowed) {
            errno = ECONNREFUSED;
            return -1;
        }
    }
    int (*original)(int, const struct sockaddr *, socklen_t) = dlsym(RTLD_NEXT, "connect");
    return original(socket, address, length);
}

int getaddrinfo(const char *host, const char *service, const struct addrinfo *hints, struct addrinfo **addresses) {
    int (*original)(const char *, const char *, const struct addrinfo *, struct addrinfo **) =
        dlsym(RTLD_NEXT, "getaddrinfo");
    // A server resolves the address that it will listen on, and a numeric host needs no network.
    bool needs_no_network = hints != NULL && (hints->ai_flags & (AI_PASSIVE | AI_NUMERICHOST)) != 0;
    if (host == NULL || needs_no_network || is_deciding) {
        return original(host, service, hints, addresses);
    }

    is_deciding = true;
    int status = EAI_FAIL;
    if (cassette_may_resolve(host, service)) {
        status = original(host, service, hints, addresses);
    }
    if (status == 0) {
        cassette_did_resolve(host, *addresses);
    }
    is_deciding = false;
    return status;
}

#endif
