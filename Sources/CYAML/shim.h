#if !__has_include(<yaml.h>)
#error "The cassette command needs libyaml. Run 'sudo apt-get install libyaml-dev', or 'brew install libyaml' and see docs/install.md."
#endif

#include <yaml.h>
