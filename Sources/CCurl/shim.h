#if !__has_include(<curl/curl.h>)
#error "The cassette command needs libcurl. Run 'sudo apt-get install libcurl4-openssl-dev', or 'brew install curl' and see docs/install.md."
#endif

#include <curl/curl.h>

// Swift cannot call variadic C functions, so each kind of argument gets a function of its own.

typedef size_t (*cassette_curl_receiver)(char *bytes, size_t size, size_t count, void *context);

static inline CURLcode cassette_curl_set_number(CURL *handle, CURLoption option, long value) {
    return curl_easy_setopt(handle, option, value);
}

static inline CURLcode cassette_curl_set_size(CURL *handle, CURLoption option, curl_off_t value) {
    return curl_easy_setopt(handle, option, value);
}

static inline CURLcode cassette_curl_set_pointer(CURL *handle, CURLoption option, const void *value) {
    return curl_easy_setopt(handle, option, value);
}

static inline CURLcode cassette_curl_set_receiver(CURL *handle, CURLoption option, cassette_curl_receiver value) {
    return curl_easy_setopt(handle, option, value);
}

static inline CURLcode cassette_curl_set_opener(CURL *handle, curl_opensocket_callback value) {
    return curl_easy_setopt(handle, CURLOPT_OPENSOCKETFUNCTION, value);
}

static inline CURLcode cassette_curl_set_before_request(CURL *handle, curl_prereq_callback value) {
    return curl_easy_setopt(handle, CURLOPT_PREREQFUNCTION, value);
}

static inline CURLcode cassette_curl_set_tracer(CURL *handle, curl_debug_callback value) {
    return curl_easy_setopt(handle, CURLOPT_DEBUGFUNCTION, value);
}

static inline curl_off_t cassette_curl_uploaded(CURL *handle) {
    curl_off_t count = 0;
    curl_easy_getinfo(handle, CURLINFO_SIZE_UPLOAD_T, &count);
    return count;
}

static inline long cassette_curl_get_number(CURL *handle, CURLINFO info) {
    long number = 0;
    curl_easy_getinfo(handle, info, &number);
    return number;
}

static inline curl_socket_t cassette_curl_socket(CURL *handle) {
    curl_socket_t descriptor = CURL_SOCKET_BAD;
    curl_easy_getinfo(handle, CURLINFO_ACTIVESOCKET, &descriptor);
    return descriptor;
}

static inline CURLcode cassette_curl_start(void) {
    return curl_global_init(CURL_GLOBAL_DEFAULT);
}
