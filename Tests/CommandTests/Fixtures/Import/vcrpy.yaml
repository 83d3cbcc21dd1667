interactions:
- request: &ask
    body: null
    headers: {}
    method: GET
    uri: https://api.example.com/events
  response:
    body:
      string: !!binary |
        H4sIAAAAAAACA0tJLEm0UjDk4koBM4y4uAAGLQCPEgAAAA==
    headers:
    - !!python/tuple
      - Content-Type
      - [text/event-stream]
    - !!python/tuple
      - Content-Encoding
      - [gzip]
    status: {code: 200, message: OK}
- request:
    <<: *ask
    uri: https://api.example.com/menu
  response:
    content: !!python/unicode 'null'
    headers:
      content-type: [application/json]
    status_code: 202
version: 1
