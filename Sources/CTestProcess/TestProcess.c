#include "TestProcess.h"

// Swift has no way to run code when a program is loaded, and a request may come before any test calls us.
__attribute__((constructor)) static void start(void) {
    cassette_test_process_did_start();
}
