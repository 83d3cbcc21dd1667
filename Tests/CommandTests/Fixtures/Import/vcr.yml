---
http_interactions:
- request:
    method: post
    uri: https://api.example.com/login?client=<<CLIENT_ID>>#top
    body:
      encoding: UTF-8
      string: '{"user":"<USER>","tag":"<br>"}'
    headers:
      Content-Type:
      - application/json
  response:
    status:
      code: 200
      message: OK
    headers:
      Content-Type:
      - application/json
      Content-Encoding:
      - gzip
      Transfer-Encoding:
      - chunked
    body:
      encoding: ASCII-8BIT
      string: !binary |-
        H4sIAAAAAAACA6tWSkxOTi0uji/Jz07NU7JSKjEA0roGabolGam6yYlpqUq1
        ACGRfFkkAAAA
  recorded_at: Sun, 01 Mar 2026 10:00:00 GMT
- request:
    method: get
    uri: https://api.example.com/menu
    body:
      encoding: US-ASCII
      string: ''
    headers: {}
  response:
    status:
      code: 200
      message: OK
    headers:
      Content-Type:
      - text/plain; charset=ISO-8859-1
    body:
      encoding: ISO-8859-1
      string: crêpe
  recorded_at: Sun, 01 Mar 2026 10:00:01 GMT
recorded_with: VCR 6.2.0
