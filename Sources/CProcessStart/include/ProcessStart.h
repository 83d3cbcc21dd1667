/// Prepares the interception of URLSession. CassetteKit defines it.
void cassette_process_did_start(void);
