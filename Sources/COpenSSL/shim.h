#if !__has_include(<openssl/ssl.h>)
#error "The cassette command needs OpenSSL 3. Run 'sudo apt-get install libssl-dev', or 'brew install openssl@3' and see docs/install.md."
#endif

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/pkcs12.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

// Swift can call neither macros nor variadic functions.

static inline EVP_PKEY *cassette_new_key(void) {
    return EVP_EC_gen("P-256");
}
