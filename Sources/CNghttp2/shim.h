#if !__has_include(<nghttp2/nghttp2.h>)
#error "The cassette command needs nghttp2. Run 'sudo apt-get install libnghttp2-dev', or 'brew install libnghttp2' and see docs/install.md."
#endif

#include <nghttp2/nghttp2.h>
