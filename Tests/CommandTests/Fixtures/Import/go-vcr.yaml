---
version: 2
interactions:
    - id: 0
      request:
        body: dish=soup
        form:
            dish:
                - soup
        headers:
            Content-Type:
                - application/x-www-form-urlencoded
        url: https://api.example.com/orders
        method: PUT
      response:
        uncompressed: true
        body: |-
            one soup
            coming up
        headers:
            Content-Type:
                - text/plain
        status: 201 Created
        code: 201
        duration: 1m0.6007s
