openapi: 3.0.3
info: {title: Coins, version: "1"}
paths:
  /coins/{symbol}:
    get:
      responses:
        "200":
          description: A coin. One that is not traded has no price.
          content:
            application/json:
              schema:
                type: object
                required: [name, price, rank]
                properties:
                  name: {type: string}
                  price: {type: number, nullable: true}
                  rank: {type: integer}
