// CassetteKit defines these functions. Only the two test libraries link this target, so an app is left alone.

#include <stdbool.h>
#include <sys/socket.h>

struct addrinfo;

/// Seals the process, so that a request outside any cassette is refused.
void cassette_test_process_did_start(void);

/// Whether a socket may connect to the address. `queue` is the label of the caller's dispatch queue.
bool cassette_may_connect(const struct sockaddr *address, socklen_t length, const char *queue);

/// Whether the host's name may be resolved. `service` is a port, the name of one, or null.
bool cassette_may_resolve(const char *host, const char *service);

/// Tells which addresses a host has, so that a later connection can be known by the host's name.
void cassette_did_resolve(const char *host, const struct addrinfo *addresses);
