info:
  description: |
    Dice that nobody has to take on trust. Every roll is stored, numbered and signed before it is answered.

    A form will do in place of a JSON body, except for a batch. Unknown fields and parameters are refused.
    Errors are RFC 9457 problems. Later releases may add fields to any response.
  title: Terning
  version: 3.0.0
tags:
- name: rolls
  description: Making a roll, and all that can be done with one.
- name: history
  description: 'What has been rolled in a room: by the page, live, in sum, and as a whole signed trail.'
- name: rooms
  description: Rooms and their players, from making a room to deleting it.
- name: changes
  description: All that happens in a site's rooms, in one list, by which the site keeps in step.
- name: setups
  description: What a notation means and what its odds are. Nothing here rolls.
- name: log
  description: The log of all rooms, which anyone may watch. It names no room, roll or person.
- name: probes
  description: For load balancers and monitoring. These take no API token and are never rate limited.
paths:
  /v1/rolls:
    post:
      operationId: roll_in_lobby
      tags:
      - rolls
      summary: Roll in the lobby
      description: The lobby takes no token, and everything in it is public, labels too. The response comes only
        once the roll is on the disk and in the signed log.
      security:
      - {}
      - token: []
      parameters:
      - name: Idempotency-Key
        in: header
        description: 'Makes a retry safe: the same key and request write once. Without a token, use a UUID.'
        schema:
          type: string
          minLength: 1
          maxLength: 255
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewRoll'
            example:
              notation: 4d6kh3+2
      responses:
        '201':
          description: Created
          headers:
            Location:
              $ref: '#/components/headers/Location'
            Idempotent-Replayed:
              $ref: '#/components/headers/Idempotent-Replayed'
            RateLimit:
              $ref: '#/components/headers/RateLimit'
            RateLimit-Policy:
              $ref: '#/components/headers/RateLimit-Policy'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Roll'
        '400':
          $ref: '#/components/responses/malformed'
        '401':
          $ref: '#/components/responses/unauthenticated'
        '403':
          $ref: '#/components/responses/forbidden'
        '408':
          $ref: '#/components/responses/timeout'
        '413':
          $ref: '#/components/responses/too-large'
        '415':
          $ref: '#/components/responses/unsupported-media-type'
        '422':
          $ref: '#/components/responses/invalid'
        '429':
          $ref: '#/components/responses/rate-limited'
        '503':
          $ref: '#/components/responses/unavailable'
    get:
      operationId: list_lobby_rolls
      tags:
      - history
      summary: List the lobby's rolls
      description: Add `format=csv` or `format=tsv` to the query for a table in place of the JSON, and `locale=da`
        or `locale=nb` for Nordic headings and decimal commas.
      security:
      - {}
      - token: []
      parameters:
      - in: query
        name: player
        description: Only rolls with this name.
        schema:
          type: string
          maxLength: 80
        required: false
      - in: query
        name: since
        description: Only rolls at this time or later. A bare day is one in UTC.
        schema:
          type: string
          examples:
          - '2026-01-05'
        required: false
      - in: query
        name: until
        description: Only rolls at this time or earlier.
        schema:
          type: string
          examples:
          - '2036-01-05T18:30:00Z'
        required: false
      - in: query
        name: stubs
        description: Give only stubs of hidden rolls, whatever your token, so that you can pass this on.
        schema:
          type: boolean
        required: false
      - in: query
        name: limit
        description: The most items on one page.
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 1000
        required: false
      - in: query
        name: order
        description: Newest first, or oldest first.
        schema:
          type: string
          default: desc
          enum:
          - desc
          - asc
        required: false
      - in: query
        name: after
        description: Only rolls with a higher `seq`.
        schema:
          type: integer
          minimum: 0
          maximum: 9007199254740991
        required: false
      - in: query
        name: before
        description: Only rolls with a lower `seq`.
        schema:
          type: integer
          minimum: 0
          maximum: 9007199254740991
        required: false
      - in: query
        name: ref
        description: Only the roll with this `ref`, and then any void ones, whatever the `order`.
        schema:
          type: string
          pattern: ^[A-Za-z0-9._:-]{1,80}$
        required: false
      - in: query
        name: status
        description: Only rolls that wait for seeds, have their dice, or were voided.
        schema:
          type: string
          enum:
          - open
          - done
          - void
        required: false
      responses:
        '200':
          description: OK
          headers:
            RateLimit:
              $ref: '#/components/headers/RateLimit'
            RateLimit-Policy:
              $ref: '#/components/headers/RateLimit-Policy'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RollPage'
        '400':
          $ref: '#/components/responses/malformed'
        '401':
          $ref: '#/components/responses/unauthenticated'
        '422':
          $ref: '#/components/responses/invalid'
        '429':
          $ref: '#/components/responses/rate-limited'
        '503':
          $ref: '#/components/responses/unavailable'
  /v1/rooms/{room}/rolls:
    post:
      operationId: roll_in_room
      tags:
      - rolls
      summary: Roll in a room
      description: This takes the owner's token, a player's, or the site key that made the room.
      security:
      - token: []
      parameters:
      - name: room
        in: path
        description: A room's id.
        schema:
          type: string
        example: Zk3vQ8mTn1bXc7RrW0yLpA
        required: true
      - name: Idempotency-Key
        in: header
        description: 'Makes a retry safe: the same key and request write once. Without a token, use a UUID.'
        schema:
          type: string
          minLength: 1
          maxLength: 255
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewRoll'
            example:
              notation: 5d6
              max_throws: 3
      responses:
        '201':
          description: Created
          headers:
            Location:
              $ref: '#/components/headers/Location'
            Idempotent-Replayed:
              $ref: '#/components/headers/Idempotent-Replayed'
            RateLimit:
              $ref: '#/components/headers/RateLimit'
            RateLimit-Policy:
              $ref: '#/components/headers/RateLimit-Policy'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Roll'
        '400':
          $ref: '#/components/responses/malformed'
        '401':
          $ref: '#/components/responses/unauthenticated'
        '403':
          $ref: '#/components/responses/forbidden'
        '404':
          $ref: '#/components/responses/not-found'
        '408':
          $ref: '#/components/responses/timeout'
        '409':
          $ref: '#/components/responses/conflict'
        '410':
          $ref: '#/components/responses/gone'
        '413':
          $ref: '#/components/responses/too-large'
        '415':
          $ref: '#/components/responses/unsupported-media-type'
        '422':
          $ref: '#/components/responses/invalid'
        '429':
          $ref: '#/components/responses/rate-limited'
        '503':
          $ref: '#/components/responses/unavailable'
    get:
      operationId: list_rolls
      tags:
      - history
      summary: List a room's rolls
      description: As CSV or TSV the response is every match, whatever the `limit`, with a row for each round. Add
        `format=csv` or `format=tsv` to the query for a table in place of the JSON, and `locale=da` or `locale=nb`
        for Nordic headings and decimal commas.
      security:
      - {}
      - token: []
      parameters:
      - name: room
        in: path
        description: A room's id, or `lobby`.
        schema:
          type: string
        example: lobby
        required: true
      - in: query
        name: player
        description: Only rolls with this name.
        schema:
          type: string
          maxLength: 80
        required: false
      - in: query
        name: since
        description: Only rolls at this time or later. A bare day is one in UTC.
        schema:
          type: string
          examples:
          - '2026-01-05'
        required: false
      - in: query
        name: until
        description: Only rolls at this time or earlier.
        schema:
          type: string
          examples:
          - '2036-01-05T18:30:00Z'
        required: false
      - in: query
        name: stubs
        description: Give only stubs of hidden rolls, whatever your token, so that you can pass this on.
        schema:
          type: boolean
        required: false
      - in: query
        name: limit
        description: The most items on one page.
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 1000
        required: false
      - in: query
        name: order
        description: Newest first, or oldest first.
        schema:
          type: string
          default: desc
          enum:
          - desc
          - asc
        required: false
      - in: query
        name: after
        description: Only rolls with a higher `seq`.
        schema:
          type: integer
          minimum: 0
          maximum: 9007199254740991
        required: false
      - in: query
        name: before
        description: Only rolls with a lower `seq`.
        schema:
          type: integer
          minimum: 0
          maximum: 9007199254740991
        required: false
      - in: query
        name: ref
        description: Only the roll with this `ref`, and then any void ones, whatever the `order`.
        schema:
          type: string
          pattern: ^[A-Za-z0-9._:-]{1,80}$
        required: false
      - in: query
        name: status
        description: Only rolls that wait for seeds, have their dice, or were voided.
        schema:
          type: string
          enum:
          - open
          - done
          - void
        required: false
      responses:
        '200':
          description: OK
          headers:
            RateLimit:
              $ref: '#/components/headers/RateLimit'
            RateLimit-Policy:
              $ref: '#/components/headers/RateLimit-Policy'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RollPage'
        '400':
          $ref: '#/components/responses/malformed'
        '401':
          $ref: '#/components/responses/unauthenticated'
        '403':
          $ref: '#/components/responses/forbidden'
        '404':
          $ref: '#/components/responses/not-found'
        '410':
          $ref: '#/components/responses/gone'
        '422':
          $ref: '#/components/responses/invalid'
        '429':
          $ref: '#/components/responses/rate-limited'
        '503':
          $ref: '#/components/responses/unavailable'
  /v1/rooms/{room}/batches:
    post:
      operationId: roll_batch
      tags:
      - rolls
      summary: Make several rolls together
      description: All are made, with consecutive numbers, or none is. Each is an ordinary roll.
      security:
      - token: []
      parameters:
      - name: room
        in: path
        description: A room's id.
        schema:
          type: string
        example: Zk3vQ8mTn1bXc7RrW0yLpA
        required: true
      - name: Idempotency-Key
        in: header
        description: 'Makes a retry safe: the same key and request write once. Without a token, use a UUID.'
        schema:
          type: string
          minLength: 1
          maxLength: 255
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewBatch'
            example:
              rolls:
              - notation: 1d20+5
                label: attack
              - notation: 2d6+3
                label: damage
      responses:
        '201':
          description: Created
          headers:
            Location:
              $ref: '#/components/headers/Location'
            Idempotent-Replayed:
              $ref: '#/components/headers/Idempotent-Replayed'
            RateLimit:
              $ref: '#/components/headers/RateLimit'
            RateLimit-Policy:
              $ref: '#/components/headers/RateLimit-Policy'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Batch'
        '400':
          $ref: '#/components/responses/malformed'
        '401':
          $ref: '#/components/responses/unauthenticated'
        '403':
          $ref: '#/components/responses/forbidden'
        '404':
          $ref: '#/components/responses/not-found'
        '408':
          $ref: '#/components/responses/timeout'
        '409':
          $ref: '#/components/responses/conflict'
        '410':
          $ref: '#/components/responses/gone'
        '413':
          $ref: '#/components/responses/too-large'
        '415':
          $ref: '#/components/responses/unsupported-media-type'
        '422':
          $ref: '#/components/responses/invalid'
        '429':
          $ref: '#/components/responses/rate-limited'
        '503':
          $ref: '#/components/responses/unavailable'
  /v1/rolls/{id}:
    get:
      operationId: get_roll
      tags:
      - rolls
      summary: Get a roll
      security:
      - {}
      - token: []
      parameters:
      - name: id
        in: path
        description: A roll's id.
        schema:
          type: string
        example: 9tQ2xk7VbN4mR8cW1pLs5A
        required: true
      responses:
        '200':
          description: OK
          headers:
            RateLimit:
              $ref: '#/components/headers/RateLimit'
            RateLimit-Policy:
              $ref: '#/components/headers/RateLimit-Policy'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Roll'
        '400':
          $ref: '#/components/responses/malformed'
        '401':
          $ref: '#/components/responses/unauthenticated'
        '404':
          $ref: '#/components/responses/not-found'
        '410':
          $ref: '#/components/responses/gone'
        '422':
          $ref: '#/components/responses/invalid'
        '429':
          $ref: '#/components/responses/rate-limited'
        '503':
          $ref: '#/components/responses/unavailable'
  /v1/rolls/{id}/reroll:
    post:
      operationId: reroll
      tags:
      - rolls
      summary: Hold some dice and throw the rest
      description: This makes a new roll. In a room a roll can be rerolled once, by whoever made it or by the owner.
        In the lobby anyone can, any number of times.
      security:
      - {}
      - token: []
      parameters:
      - name: id
        in: path
        description: A roll's id.
        schema:
          type: string
        example: 9tQ2xk7VbN4mR8cW1pLs5A
        required: true
      - name: Idempotency-Key
        in: header
        description: 'Makes a retry safe: the same key and request write once. Without a token, use a UUID.'
        schema:
          type: string
          minLength: 1
          maxLength: 255
      requestBody:
        required: false
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Reroll'
            example:
              hold:
              - 0
              - 2
      responses:
        '201':
          description: Created
          headers:
            Location:
              $ref: '#/components/headers/Location'
            Idempotent-Replayed:
              $ref: '#/components/headers/Idempotent-Replayed'
            RateLimit:
              $ref: '#/components/headers/RateLimit'
            RateLimit-Policy:
              $ref: '#/components/headers/RateLimit-Policy'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Roll'
        '400':
          $ref: '#/components/responses/malformed'
        '401':
          $ref: '#/components/responses/unauthenticated'
        '403':
          $ref: '#/components/responses/forbidden'
        '404':
          $ref: '#/components/responses/not-found'
        '408':
          $ref: '#/components/responses/timeout'
        '409':
          $ref: '#/components/responses/conflict'
        '410':
          $ref: '#/components/responses/gone'
        '413':
          $ref: '#/components/responses/too-large'
        '415':
          $ref: '#/components/responses/unsupported-media-type'
        '422':
          $ref: '#/components/responses/invalid'
        '429':
          $ref: '#/components/responses/rate-limited'
        '503':
          $ref: '#/components/responses/unavailable'
  /v1/rolls/{id}/finish:
    post:
      operationId: finish
      tags:
      - rolls
      summary: Finish a two-step roll
      description: The seeds are all that it takes. Doing it again gives the same response.
      security:
      - {}
      - token: []
      parameters:
      - name: id
        in: path
        description: A roll's id.
        schema:
          type: string
        example: 9tQ2xk7VbN4mR8cW1pLs5A
        required: true
      - name: Idempotency-Key
        in: header
        description: 'Makes a retry safe: the same key and request write once. Without a token, use a UUID.'
        schema:
          type: string
          minLength: 1
          maxLength: 255
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Finish'
            example:
              client_seeds:
              - 202122232425262728292a2b2c2d2e2f303132333435363738393a3b3c3d3e3f
      responses:
        '200':
          description: OK
          headers:
            Idempotent-Replayed:
              $ref: '#/components/headers/Idempotent-Replayed'
            RateLimit:
              $ref: '#/components/headers/RateLimit'
            RateLimit-Policy:
              $ref: '#/components/headers/RateLimit-Policy'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Roll'
        '400':
          $ref: '#/components/responses/malformed'
        '401':
          $ref: '#/components/responses/unauthenticated'
        '404':
          $ref: '#/components/responses/not-found'
        '408':
          $ref: '#/components/responses/timeout'
        '409':
          $ref: '#/components/responses/conflict'
        '410':
          $ref: '#/components/responses/gone'
        '413':
          $ref: '#/components/responses/too-large'
        '415':
          $ref: '#/components/responses/unsupported-media-type'
        '422':
          $ref: '#/components/responses/invalid'
        '429':
          $ref: '#/components/responses/rate-limited'
        '503':
          $ref: '#/components/responses/unavailable'
  /v1/rolls/{id}/seeds:
    post:
      operationId: add_seed
      tags:
      - rolls
      summary: Give one seed of a two-step roll
      description: This takes no token. The seed fills every commit that it matches and is logged once. The last
        one finishes the roll.
      security:
      - {}
      - token: []
      parameters:
      - name: id
        in: path
        description: A roll's id.
        schema:
          type: string
        example: 9tQ2xk7VbN4mR8cW1pLs5A
        required: true
      - name: Idempotency-Key
        in: header
        description: 'Makes a retry safe: the same key and request write once. Without a token, use a UUID.'
        schema:
          type: string
          minLength: 1
          maxLength: 255
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewSeed'
            example:
              client_seed: 202122232425262728292a2b2c2d2e2f303132333435363738393a3b3c3d3e3f
      responses:
        '200':
          description: OK
          headers:
            Idempotent-Replayed:
              $ref: '#/components/headers/Idempotent-Replayed'
            RateLimit:
              $ref: '#/components/headers/RateLimit'
            RateLimit-Policy:
              $ref: '#/components/headers/RateLimit-Policy'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Roll'
        '400':
          $ref: '#/components/responses/malformed'
        '401':
          $ref: '#/components/responses/unauthenticated'
        '404':
          $ref: '#/components/responses/not-found'
        '408':
          $ref: '#/components/responses/timeout'
        '409':
          $ref: '#/components/responses/conflict'
        '410':
          $ref: '#/components/responses/gone'
        '413':
          $ref: '#/components/responses/too-large'
        '415':
          $ref: '#/components/responses/unsupported-media-type'
        '422':
          $ref: '#/components/responses/invalid'
        '429':
          $ref: '#/components/responses/rate-limited'
        '503':
          $ref: '#/components/responses/unavailable'
  /v1/rolls/{id}/void:
    post:
      operationId: void
      tags:
      - rolls
      summary: Void a two-step roll
      description: The owner, or whoever made the roll, ends it for good while it is open. Its `ref` and its parent
        are free again, and its commits are refused from then on. The log shows the void, with the server's seed.
      security:
      - token: []
      parameters:
      - name: id
        in: path
        description: A roll's id.
        schema:
          type: string
        example: 9tQ2xk7VbN4mR8cW1pLs5A
        required: true
      - name: Idempotency-Key
        in: header
        description: 'Makes a retry safe: the same key and request write once. Without a token, use a UUID.'
        schema:
          type: string
          minLength: 1
          maxLength: 255
      responses:
        '200':
          description: OK
          headers:
            Idempotent-Replayed:
              $ref: '#/components/headers/Idempotent-Replayed'
            RateLimit:
              $ref: '#/components/headers/RateLimit'
            RateLimit-Policy:
              $ref: '#/components/headers/RateLimit-Policy'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Roll'
        '400':
          $ref: '#/components/responses/malformed'
        '401':
          $ref: '#/components/responses/unauthenticated'
        '403':
          $ref: '#/components/responses/forbidden'
        '404':
          $ref: '#/components/responses/not-found'
        '408':
          $ref: '#/components/responses/timeout'
        '409':
          $ref: '#/components/responses/conflict'
        '410':
          $ref: '#/components/responses/gone'
        '413':
          $ref: '#/components/responses/too-large'
        '415':
          $ref: '#/components/responses/unsupported-media-type'
        '422':
          $ref: '#/components/responses/invalid'
        '429':
          $ref: '#/components/responses/rate-limited'
        '503':
          $ref: '#/components/responses/unavailable'
  /v1/rolls/{id}/reveal:
    post:
      operationId: reveal
      tags:
      - rolls
      summary: Reveal a hidden roll
      description: The owner, or the player whose private roll it is, makes the roll and the earlier throws of its
        turn visible to all, for good.
      security:
      - token: []
      parameters:
      - name: id
        in: path
        description: A roll's id.
        schema:
          type: string
        example: 9tQ2xk7VbN4mR8cW1pLs5A
        required: true
      - name: Idempotency-Key
        in: header
        description: 'Makes a retry safe: the same key and request write once. Without a token, use a UUID.'
        schema:
          type: string
          minLength: 1
          maxLength: 255
      responses:
        '200':
          description: OK
          headers:
            Idempotent-Replayed:
              $ref: '#/components/headers/Idempotent-Replayed'
            RateLimit:
              $ref: '#/components/headers/RateLimit'
            RateLimit-Policy:
              $ref: '#/components/headers/RateLimit-Policy'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Roll'
        '400':
          $ref: '#/components/responses/malformed'
        '401':
          $ref: '#/components/responses/unauthenticated'
        '403':
          $ref: '#/components/responses/forbidden'
        '404':
          $ref: '#/components/responses/not-found'
        '408':
          $ref: '#/components/responses/timeout'
        '410':
          $ref: '#/components/responses/gone'
        '413':
          $ref: '#/components/responses/too-large'
        '415':
          $ref: '#/components/responses/unsupported-media-type'
        '422':
          $ref: '#/components/responses/invalid'
        '429':
          $ref: '#/components/responses/rate-limited'
        '503':
          $ref: '#/components/responses/unavailable'
  /v1/rolls/{id}/proof:
    get:
      operationId: get_proof
      tags:
      - rolls
      summary: Get a roll with the proof that it is in the log
      security:
      - {}
      - token: []
      parameters:
      - name: id
        in: path
        description: A roll's id.
        schema:
          type: string
        example: 9tQ2xk7VbN4mR8cW1pLs5A
        required: true
      responses:
        '200':
          description: OK
          headers:
            RateLimit:
              $ref: '#/components/headers/RateLimit'
            RateLimit-Policy:
              $ref: '#/components/headers/RateLimit-Policy'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Proof'
        '400':
          $ref: '#/components/responses/malformed'
        '401':
          $ref: '#/components/responses/unauthenticated'
        '404':
          $ref: '#/components/responses/not-found'
        '410':
          $ref: '#/components/responses/gone'
        '422':
          $ref: '#/components/responses/invalid'
        '429':
          $ref: '#/components/responses/rate-limited'
        '503':
          $ref: '#/components/responses/unavailable'
  /v1/rolls/{id}/marks:
    get:
      operationId: get_marks
      tags:
      - rolls
      summary: Get what happened to each die
      description: This is for a roll of up to 1,000 dice. `exploded` earned a die, and `added` is one that was
        earned.
      security:
      - {}
      - token: []
      parameters:
      - name: id
        in: path
        description: A roll's id.
        schema:
          type: string
        example: 9tQ2xk7VbN4mR8cW1pLs5A
        required: true
      responses:
        '200':
          description: OK
          headers:
            RateLimit:
              $ref: '#/components/headers/RateLimit'
            RateLimit-Policy:
              $ref: '#/components/headers/RateLimit-Policy'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Marks'
        '400':
          $ref: '#/components/responses/malformed'
        '401':
          $ref: '#/components/responses/unauthenticated'
        '403':
          $ref: '#/components/responses/forbidden'
        '404':
          $ref: '#/components/responses/not-found'
        '409':
          $ref: '#/components/responses/conflict'
        '410':
          $ref: '#/components/responses/gone'
        '422':
          $ref: '#/components/responses/invalid'
        '429':
          $ref: '#/components/responses/rate-limited'
        '503':
          $ref: '#/components/responses/unavailable'
  /v1/rolls/{id}/table:
    get:
      operationId: get_table
      tags:
      - rolls
      summary: Get a roll as a table
      description: A row for each round and a column for each die, or with `format=text` lines such as `3 + 4 =
        7`. `markdown`, `bbcode` and the unformatted `line` give one line for a forum or a chat, with a link to
        the roll's page.
      security:
      - {}
      - token: []
      parameters:
      - name: id
        in: path
        description: A roll's id.
        schema:
          type: string
        example: 9tQ2xk7VbN4mR8cW1pLs5A
        required: true
      - in: query
        name: locale
        description: A table's headings, separator and decimal mark.
        schema:
          type: string
          default: en
          enum:
          - da
          - nb
          - en
        required: false
      - in: query
        name: format
        description: The form of the response.
        schema:
          type: string
          default: tsv
          enum:
          - tsv
          - csv
          - text
          - markdown
          - bbcode
          - line
        required: false
      responses:
        '200':
          description: OK
          headers:
            RateLimit:
              $ref: '#/components/headers/RateLimit'
            RateLimit-Policy:
              $ref: '#/components/headers/RateLimit-Policy'
          content:
            text/tab-separated-values:
              schema:
                type: string
            text/csv:
              schema:
                type: string
            text/plain:
              schema:
                type: string
        '400':
          $ref: '#/components/responses/malformed'
        '401':
          $ref: '#/components/responses/unauthenticated'
        '403':
          $ref: '#/components/responses/forbidden'
        '404':
          $ref: '#/components/responses/not-found'
        '409':
          $ref: '#/components/responses/conflict'
        '410':
          $ref: '#/components/responses/gone'
        '422':
          $ref: '#/components/responses/invalid'
        '429':
          $ref: '#/components/responses/rate-limited'
        '503':
          $ref: '#/components/responses/unavailable'
  /v1/rolls/{id}/frequencies:
    get:
      operationId: get_frequencies
      tags:
      - rolls
      summary: Compare a roll's totals with the exact odds
      description: Add `format=csv` or `format=tsv` to the query for a table in place of the JSON, and `locale=da`
        or `locale=nb` for Nordic headings and decimal commas.
      security:
      - {}
      - token: []
      parameters:
      - name: id
        in: path
        description: A roll's id.
        schema:
          type: string
        example: 9tQ2xk7VbN4mR8cW1pLs5A
        required: true
      responses:
        '200':
          description: OK
          headers:
            RateLimit:
              $ref: '#/components/headers/RateLimit'
            RateLimit-Policy:
              $ref: '#/components/headers/RateLimit-Policy'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Frequencies'
        '400':
          $ref: '#/components/responses/malformed'
        '401':
          $ref: '#/components/responses/unauthenticated'
        '403':
          $ref: '#/components/responses/forbidden'
        '404':
          $ref: '#/components/responses/not-found'
        '409':
          $ref: '#/components/responses/conflict'
        '410':
          $ref: '#/components/responses/gone'
        '422':
          $ref: '#/components/responses/invalid'
        '429':
          $ref: '#/components/responses/rate-limited'
        '503':
          $ref: '#/components/responses/unavailable'
  /v1/rooms/{room}/events:
    get:
      operationId: follow_rolls
      tags:
      - history
      summary: Follow a room live
      description: Server-Sent Events. An event's data is a roll as it now stands, sent when it is made, given a
        seed, finished, voided or revealed. Its id is the index in the log, so a `Last-Event-ID` header resumes
        on any node with nothing missed or doubled. An id of -1 starts from the beginning. With `all=true` there
        are also the named events `erased`, with `seqs`, and `closed` and `deleted`, with `last_seq`.
      security:
      - {}
      - token: []
      parameters:
      - name: room
        in: path
        description: A room's id, or `lobby`.
        schema:
          type: string
        example: lobby
        required: true
      - in: query
        name: all
        description: Also send the named events `erased`, `closed` and `deleted`.
        schema:
          type: boolean
        required: false
      - in: query
        name: last_event_id
        description: For clients that cannot set the Last-Event-ID header, which wins.
        schema:
          type: integer
          minimum: -1
          maximum: 9007199254740991
        required: false
      responses:
        '200':
          description: OK
          headers:
            RateLimit:
              $ref: '#/components/headers/RateLimit'
            RateLimit-Policy:
              $ref: '#/components/headers/RateLimit-Policy'
          content:
            text/event-stream:
              schema:
                type: string
        '400':
          $ref: '#/components/responses/malformed'
        '401':
          $ref: '#/components/responses/unauthenticated'
        '403':
          $ref: '#/components/responses/forbidden'
        '404':
          $ref: '#/components/responses/not-found'
        '410':
          $ref: '#/components/responses/gone'
        '422':
          $ref: '#/components/responses/invalid'
        '429':
          $ref: '#/components/responses/rate-limited'
        '503':
          $ref: '#/components/responses/unavailable'
  /v1/rooms/{room}/stats:
    get:
      operationId: get_stats
      tags:
      - history
      summary: Count how often each face has come up, and how lucky that was
      description: Every face counts once, when it was thrown, also if it was then dropped or rerolled. Hidden rolls
        count only for the owner, and never with `since`, `until` or `unnamed`.
      security:
      - {}
      - token: []
      parameters:
      - name: room
        in: path
        description: A room's id, or `lobby`.
        schema:
          type: string
        example: lobby
        required: true
      - in: query
        name: player
        description: Only rolls with this name.
        schema:
          type: string
          maxLength: 80
        required: false
      - in: query
        name: since
        description: Only rolls at this time or later. A bare day is one in UTC.
        schema:
          type: string
          examples:
          - '2026-01-05'
        required: false
      - in: query
        name: until
        description: Only rolls at this time or earlier.
        schema:
          type: string
          examples:
          - '2036-01-05T18:30:00Z'
        required: false
      - in: query
        name: unnamed
        description: 'Only rolls with no name and no erased text: the game master''s own dice.'
        schema:
          type: boolean
        required: false
      - in: query
        name: sides
        description: Only this die. At most 100,000 faces are listed.
        schema:
          type: integer
          minimum: 2
          maximum: 10000
        required: false
      - in: query
        name: players
        description: Also list the names that have rolled in the room.
        schema:
          type: boolean
        required: false
      responses:
        '200':
          description: OK
          headers:
            RateLimit:
              $ref: '#/components/headers/RateLimit'
            RateLimit-Policy:
              $ref: '#/components/headers/RateLimit-Policy'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stats'
        '400':
          $ref: '#/components/responses/malformed'
        '401':
          $ref: '#/components/responses/unauthenticated'
        '403':
          $ref: '#/components/responses/forbidden'
        '404':
          $ref: '#/components/responses/not-found'
        '410':
          $ref: '#/components/responses/gone'
        '422':
          $ref: '#/components/responses/invalid'
        '429':
          $ref: '#/components/responses/rate-limited'
        '503':
          $ref: '#/components/responses/unavailable'
  /v1/stats:
    get:
      operationId: get_site_stats
      tags:
      - history
      summary: Count the same over all of a site's rooms, without their hidden rolls
      security:
      - token: []
      parameters:
      - in: query
        name: player
        description: Only rolls with this name.
        schema:
          type: string
          maxLength: 80
        required: false
      - in: query
        name: since
        description: Only rolls at this time or later. A bare day is one in UTC.
        schema:
          type: string
          examples:
          - '2026-01-05'
        required: false
      - in: query
        name: until
        description: Only rolls at this time or earlier.
        schema:
          type: string
          examples:
          - '2036-01-05T18:30:00Z'
        required: false
      - in: query
        name: unnamed
        description: 'Only rolls with no name and no erased text: the game master''s own dice.'
        schema:
          type: boolean
        required: false
      - in: query
        name: sides
        description: Only this die. At most 100,000 faces are listed.
        schema:
          type: integer
          minimum: 2
          maximum: 10000
        required: false
      responses:
        '200':
          description: OK
          headers:
            RateLimit:
              $ref: '#/components/headers/RateLimit'
            RateLimit-Policy:
              $ref: '#/components/headers/RateLimit-Policy'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stats'
        '400':
          $ref: '#/components/responses/malformed'
        '401':
          $ref: '#/components/responses/unauthenticated'
        '403':
          $ref: '#/components/responses/forbidden'
        '422':
          $ref: '#/components/responses/invalid'
        '429':
          $ref: '#/components/responses/rate-limited'
        '503':
          $ref: '#/components/responses/unavailable'
  /v1/rooms/{room}/export:
    get:
      operationId: export_room
      tags:
      - history
      summary: Export a room's whole signed trail
      description: 'JSON Lines: each record in the log''s order, then a line with `room`, `seal`, `checkpoint` and
        `path`. `terning verify` checks it. A deleted room has one too, with its hidden rolls withheld from all.'
      security:
      - {}
      - token: []
      parameters:
      - name: room
        in: path
        description: A room's id, or `lobby`.
        schema:
          type: string
        example: lobby
        required: true
      - in: query
        name: stubs
        description: Give only stubs of hidden rolls, whatever your token, so that you can pass this on.
        schema:
          type: boolean
        required: false
      responses:
        '200':
          description: OK
          headers:
            RateLimit:
              $ref: '#/components/headers/RateLimit'
            RateLimit-Policy:
              $ref: '#/components/headers/RateLimit-Policy'
          content:
            application/x-ndjson:
              schema:
                type: string
            text/plain:
              schema:
                type: string
        '400':
          $ref: '#/components/responses/malformed'
        '401':
          $ref: '#/components/responses/unauthenticated'
        '403':
          $ref: '#/components/responses/forbidden'
        '404':
          $ref: '#/components/responses/not-found'
        '422':
          $ref: '#/components/responses/invalid'
        '429':
          $ref: '#/components/responses/rate-limited'
        '503':
          $ref: '#/components/responses/unavailable'
  /v1/rooms:
    post:
      operationId: create_room
      tags:
      - rooms
      summary: Make a room
      description: There is no sign-up. A site key that makes a room acts as its owner too.
      security:
      - {}
      - token: []
      parameters:
      - name: Idempotency-Key
        in: header
        description: 'Makes a retry safe: the same key and request write once. Without a token, use a UUID.'
        schema:
          type: string
          minLength: 1
          maxLength: 255
      requestBody:
        required: false
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewRoom'
            example:
              name: Friday Yatzy
      responses:
        '201':
          description: Created
          headers:
            Location:
              $ref: '#/components/headers/Location'
            Idempotent-Replayed:
              $ref: '#/components/headers/Idempotent-Replayed'
            RateLimit:
              $ref: '#/components/headers/RateLimit'
            RateLimit-Policy:
              $ref: '#/components/headers/RateLimit-Policy'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CreatedRoom'
        '400':
          $ref: '#/components/responses/malformed'
        '401':
          $ref: '#/components/responses/unauthenticated'
        '403':
          $ref: '#/components/responses/forbidden'
        '408':
          $ref: '#/components/responses/timeout'
        '409':
          $ref: '#/components/responses/conflict'
        '410':
          $ref: '#/components/responses/gone'
        '413':
          $ref: '#/components/responses/too-large'
        '415':
          $ref: '#/components/responses/unsupported-media-type'
        '422':
          $ref: '#/components/responses/invalid'
        '429':
          $ref: '#/components/responses/rate-limited'
        '503':
          $ref: '#/components/responses/unavailable'
    get:
      operationId: list_rooms
      tags:
      - rooms
      summary: List a site key's rooms
      security:
      - token: []
      parameters:
      - in: query
        name: limit
        description: The most items on one page.
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 1000
        required: false
      - in: query
        name: before
        description: Only rooms older than the one with this id.
        schema:
          type: string
          maxLength: 80
        required: false
      - in: query
        name: ref
        description: Only the room with this `ref`.
        schema:
          type: string
          pattern: ^[A-Za-z0-9._:-]{1,80}$
        required: false
      responses:
        '200':
          description: OK
          headers:
            RateLimit:
              $ref: '#/components/headers/RateLimit'
            RateLimit-Policy:
              $ref: '#/components/headers/RateLimit-Policy'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RoomPage'
        '400':
          $ref: '#/components/responses/malformed'
        '401':
          $ref: '#/components/responses/unauthenticated'
        '403':
          $ref: '#/components/responses/forbidden'
        '404':
          $ref: '#/components/responses/not-found'
        '422':
          $ref: '#/components/responses/invalid'
        '429':
          $ref: '#/components/responses/rate-limited'
        '503':
          $ref: '#/components/responses/unavailable'
  /v1/rooms/{room}:
    get:
      operationId: get_room
      tags:
      - rooms
      summary: Get a room
      security:
      - {}
      - token: []
      parameters:
      - name: room
        in: path
        description: A room's id, or `lobby`.
        schema:
          type: string
        example: lobby
        required: true
      responses:
        '200':
          description: OK
          headers:
            RateLimit:
              $ref: '#/components/headers/RateLimit'
            RateLimit-Policy:
              $ref: '#/components/headers/RateLimit-Policy'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/VisitedRoom'
        '400':
          $ref: '#/components/responses/malformed'
        '401':
          $ref: '#/components/responses/unauthenticated'
        '403':
          $ref: '#/components/responses/forbidden'
        '404':
          $ref: '#/components/responses/not-found'
        '410':
          $ref: '#/components/responses/gone'
        '422':
          $ref: '#/components/responses/invalid'
        '429':
          $ref: '#/components/responses/rate-limited'
        '503':
          $ref: '#/components/responses/unavailable'
    patch:
      operationId: update_room
      tags:
      - rooms
      summary: Rename a room, or change who may read it
      description: The old name is erased. Turning `members_only` on ends the event streams of all but members.
      security:
      - token: []
      parameters:
      - name: room
        in: path
        description: A room's id.
        schema:
          type: string
        example: Zk3vQ8mTn1bXc7RrW0yLpA
        required: true
      - name: Idempotency-Key
        in: header
        description: 'Makes a retry safe: the same key and request write once. Without a token, use a UUID.'
        schema:
          type: string
          minLength: 1
          maxLength: 255
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RoomUpdate'
            example:
              name: Saturday Yatzy
      responses:
        '200':
          description: OK
          headers:
            Idempotent-Replayed:
              $ref: '#/components/headers/Idempotent-Replayed'
            RateLimit:
              $ref: '#/components/headers/RateLimit'
            RateLimit-Policy:
              $ref: '#/components/headers/RateLimit-Policy'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Room'
        '400':
          $ref: '#/components/responses/malformed'
        '401':
          $ref: '#/components/responses/unauthenticated'
        '403':
          $ref: '#/components/responses/forbidden'
        '404':
          $ref: '#/components/responses/not-found'
        '408':
          $ref: '#/components/responses/timeout'
        '409':
          $ref: '#/components/responses/conflict'
        '410':
          $ref: '#/components/responses/gone'
        '413':
          $ref: '#/components/responses/too-large'
        '415':
          $ref: '#/components/responses/unsupported-media-type'
        '422':
          $ref: '#/components/responses/invalid'
        '429':
          $ref: '#/components/responses/rate-limited'
        '503':
          $ref: '#/components/responses/unavailable'
    delete:
      operationId: delete_room
      tags:
      - rooms
      summary: Delete a room
      description: It is closed, its text is erased and its tokens are revoked. The room and its rolls are then
        a 410. Only its export still answers, with hidden rolls withheld, so that nobody can destroy the evidence.
      security:
      - token: []
      parameters:
      - name: room
        in: path
        description: A room's id.
        schema:
          type: string
        example: Zk3vQ8mTn1bXc7RrW0yLpA
        required: true
      responses:
        '204':
          description: No Content
          headers:
            RateLimit:
              $ref: '#/components/headers/RateLimit'
            RateLimit-Policy:
              $ref: '#/components/headers/RateLimit-Policy'
        '400':
          $ref: '#/components/responses/malformed'
        '401':
          $ref: '#/components/responses/unauthenticated'
        '403':
          $ref: '#/components/responses/forbidden'
        '404':
          $ref: '#/components/responses/not-found'
        '410':
          $ref: '#/components/responses/gone'
        '422':
          $ref: '#/components/responses/invalid'
        '429':
          $ref: '#/components/responses/rate-limited'
        '503':
          $ref: '#/components/responses/unavailable'
  /v1/rooms/{room}/close:
    post:
      operationId: close_room
      tags:
      - rooms
      summary: Close a room
      description: It takes no roll or reroll after this, for good. Open rolls can still be finished, and reveals
        and erasures go on.
      security:
      - token: []
      parameters:
      - name: room
        in: path
        description: A room's id.
        schema:
          type: string
        example: Zk3vQ8mTn1bXc7RrW0yLpA
        required: true
      - name: Idempotency-Key
        in: header
        description: 'Makes a retry safe: the same key and request write once. Without a token, use a UUID.'
        schema:
          type: string
          minLength: 1
          maxLength: 255
      responses:
        '200':
          description: OK
          headers:
            Idempotent-Replayed:
              $ref: '#/components/headers/Idempotent-Replayed'
            RateLimit:
              $ref: '#/components/headers/RateLimit'
            RateLimit-Policy:
              $ref: '#/components/headers/RateLimit-Policy'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Room'
        '400':
          $ref: '#/components/responses/malformed'
        '401':
          $ref: '#/components/responses/unauthenticated'
        '403':
          $ref: '#/components/responses/forbidden'
        '404':
          $ref: '#/components/responses/not-found'
        '408':
          $ref: '#/components/responses/timeout'
        '410':
          $ref: '#/components/responses/gone'
        '413':
          $ref: '#/components/responses/too-large'
        '415':
          $ref: '#/components/responses/unsupported-media-type'
        '422':
          $ref: '#/components/responses/invalid'
        '429':
          $ref: '#/components/responses/rate-limited'
        '503':
          $ref: '#/components/responses/unavailable'
  /v1/rooms/{room}/owner-token:
    post:
      operationId: replace_owner_token
      tags:
      - rooms
      summary: Replace the owner's token
      description: 'The old one stops at once. Send an Idempotency-Key of at least 22 random characters: if the
        response is lost, the old token and that key get the new token again for an hour.'
      security:
      - token: []
      parameters:
      - name: room
        in: path
        description: A room's id.
        schema:
          type: string
        example: Zk3vQ8mTn1bXc7RrW0yLpA
        required: true
      - name: Idempotency-Key
        in: header
        description: 'Makes a retry safe: the same key and request write once. Without a token, use a UUID.'
        schema:
          type: string
          minLength: 1
          maxLength: 255
      responses:
        '201':
          description: Created
          headers:
            Location:
              $ref: '#/components/headers/Location'
            Idempotent-Replayed:
              $ref: '#/components/headers/Idempotent-Replayed'
            RateLimit:
              $ref: '#/components/headers/RateLimit'
            RateLimit-Policy:
              $ref: '#/components/headers/RateLimit-Policy'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OwnerToken'
        '400':
          $ref: '#/components/responses/malformed'
        '401':
          $ref: '#/components/responses/unauthenticated'
        '403':
          $ref: '#/components/responses/forbidden'
        '404':
          $ref: '#/components/responses/not-found'
        '408':
          $ref: '#/components/responses/timeout'
        '409':
          $ref: '#/components/responses/conflict'
        '410':
          $ref: '#/components/responses/gone'
        '413':
          $ref: '#/components/responses/too-large'
        '415':
          $ref: '#/components/responses/unsupported-media-type'
        '422':
          $ref: '#/components/responses/invalid'
        '429':
          $ref: '#/components/responses/rate-limited'
        '503':
          $ref: '#/components/responses/unavailable'
  /v1/rooms/{room}/players:
    post:
      operationId: create_player
      tags:
      - rooms
      summary: Give a player a token
      description: It rolls in this room under this name, and does nothing else.
      security:
      - token: []
      parameters:
      - name: room
        in: path
        description: A room's id.
        schema:
          type: string
        example: Zk3vQ8mTn1bXc7RrW0yLpA
        required: true
      - name: Idempotency-Key
        in: header
        description: 'Makes a retry safe: the same key and request write once. Without a token, use a UUID.'
        schema:
          type: string
          minLength: 1
          maxLength: 255
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewPlayer'
            example:
              name: Red
      responses:
        '201':
          description: Created
          headers:
            Location:
              $ref: '#/components/headers/Location'
            Idempotent-Replayed:
              $ref: '#/components/headers/Idempotent-Replayed'
            RateLimit:
              $ref: '#/components/headers/RateLimit'
            RateLimit-Policy:
              $ref: '#/components/headers/RateLimit-Policy'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CreatedPlayer'
        '400':
          $ref: '#/components/responses/malformed'
        '401':
          $ref: '#/components/responses/unauthenticated'
        '403':
          $ref: '#/components/responses/forbidden'
        '404':
          $ref: '#/components/responses/not-found'
        '408':
          $ref: '#/components/responses/timeout'
        '409':
          $ref: '#/components/responses/conflict'
        '410':
          $ref: '#/components/responses/gone'
        '413':
          $ref: '#/components/responses/too-large'
        '415':
          $ref: '#/components/responses/unsupported-media-type'
        '422':
          $ref: '#/components/responses/invalid'
        '429':
          $ref: '#/components/responses/rate-limited'
        '503':
          $ref: '#/components/responses/unavailable'
    get:
      operationId: list_players
      tags:
      - rooms
      summary: List a room's players
      security:
      - token: []
      parameters:
      - name: room
        in: path
        description: A room's id.
        schema:
          type: string
        example: Zk3vQ8mTn1bXc7RrW0yLpA
        required: true
      responses:
        '200':
          description: OK
          headers:
            RateLimit:
              $ref: '#/components/headers/RateLimit'
            RateLimit-Policy:
              $ref: '#/components/headers/RateLimit-Policy'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PlayerPage'
        '400':
          $ref: '#/components/responses/malformed'
        '401':
          $ref: '#/components/responses/unauthenticated'
        '403':
          $ref: '#/components/responses/forbidden'
        '404':
          $ref: '#/components/responses/not-found'
        '410':
          $ref: '#/components/responses/gone'
        '422':
          $ref: '#/components/responses/invalid'
        '429':
          $ref: '#/components/responses/rate-limited'
        '503':
          $ref: '#/components/responses/unavailable'
  /v1/rooms/{room}/players/{player}:
    get:
      operationId: get_player
      tags:
      - rooms
      summary: Get a player
      security:
      - token: []
      parameters:
      - name: room
        in: path
        description: A room's id.
        schema:
          type: string
        example: Zk3vQ8mTn1bXc7RrW0yLpA
        required: true
      - name: player
        in: path
        description: A player's id.
        schema:
          type: string
        example: b5Hn0sVxQe2Jd9TgK4uMcw
        required: true
      responses:
        '200':
          description: OK
          headers:
            RateLimit:
              $ref: '#/components/headers/RateLimit'
            RateLimit-Policy:
              $ref: '#/components/headers/RateLimit-Policy'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Player'
        '400':
          $ref: '#/components/responses/malformed'
        '401':
          $ref: '#/components/responses/unauthenticated'
        '403':
          $ref: '#/components/responses/forbidden'
        '404':
          $ref: '#/components/responses/not-found'
        '410':
          $ref: '#/components/responses/gone'
        '422':
          $ref: '#/components/responses/invalid'
        '429':
          $ref: '#/components/responses/rate-limited'
        '503':
          $ref: '#/components/responses/unavailable'
    delete:
      operationId: revoke_player
      tags:
      - rooms
      summary: Revoke a player's token
      description: The player's rolls stay.
      security:
      - token: []
      parameters:
      - name: room
        in: path
        description: A room's id.
        schema:
          type: string
        example: Zk3vQ8mTn1bXc7RrW0yLpA
        required: true
      - name: player
        in: path
        description: A player's id.
        schema:
          type: string
        example: b5Hn0sVxQe2Jd9TgK4uMcw
        required: true
      responses:
        '204':
          description: No Content
          headers:
            RateLimit:
              $ref: '#/components/headers/RateLimit'
            RateLimit-Policy:
              $ref: '#/components/headers/RateLimit-Policy'
        '400':
          $ref: '#/components/responses/malformed'
        '401':
          $ref: '#/components/responses/unauthenticated'
        '403':
          $ref: '#/components/responses/forbidden'
        '404':
          $ref: '#/components/responses/not-found'
        '410':
          $ref: '#/components/responses/gone'
        '422':
          $ref: '#/components/responses/invalid'
        '429':
          $ref: '#/components/responses/rate-limited'
        '503':
          $ref: '#/components/responses/unavailable'
  /v1/rooms/{room}/erase:
    post:
      operationId: erase_player
      tags:
      - rooms
      summary: Erase a name, a turn's text or all text
      description: The names, labels and named faces of those rolls go, for good, and players whose name is erased
        are revoked. The dice stay, and still verify.
      security:
      - token: []
      parameters:
      - name: room
        in: path
        description: A room's id.
        schema:
          type: string
        example: Zk3vQ8mTn1bXc7RrW0yLpA
        required: true
      - name: Idempotency-Key
        in: header
        description: 'Makes a retry safe: the same key and request write once. Without a token, use a UUID.'
        schema:
          type: string
          minLength: 1
          maxLength: 255
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Erase'
            example:
              player: Red
      responses:
        '200':
          description: OK
          headers:
            Idempotent-Replayed:
              $ref: '#/components/headers/Idempotent-Replayed'
            RateLimit:
              $ref: '#/components/headers/RateLimit'
            RateLimit-Policy:
              $ref: '#/components/headers/RateLimit-Policy'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Erasure'
        '400':
          $ref: '#/components/responses/malformed'
        '401':
          $ref: '#/components/responses/unauthenticated'
        '403':
          $ref: '#/components/responses/forbidden'
        '404':
          $ref: '#/components/responses/not-found'
        '408':
          $ref: '#/components/responses/timeout'
        '410':
          $ref: '#/components/responses/gone'
        '413':
          $ref: '#/components/responses/too-large'
        '415':
          $ref: '#/components/responses/unsupported-media-type'
        '422':
          $ref: '#/components/responses/invalid'
        '429':
          $ref: '#/components/responses/rate-limited'
        '503':
          $ref: '#/components/responses/unavailable'
  /v1/erase:
    post:
      operationId: erase_everywhere
      tags:
      - rooms
      summary: Erase a name in all of a site key's rooms
      description: The response lists each room in which the name stood, or still stands in a label, in another
        case or in the room's name.
      security:
      - token: []
      parameters:
      - name: Idempotency-Key
        in: header
        description: 'Makes a retry safe: the same key and request write once. Without a token, use a UUID.'
        schema:
          type: string
          minLength: 1
          maxLength: 255
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/EraseEverywhere'
            example:
              player: Red
              dry_run: true
      responses:
        '200':
          description: OK
          headers:
            Idempotent-Replayed:
              $ref: '#/components/headers/Idempotent-Replayed'
            RateLimit:
              $ref: '#/components/headers/RateLimit'
            RateLimit-Policy:
              $ref: '#/components/headers/RateLimit-Policy'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SiteErasure'
        '400':
          $ref: '#/components/responses/malformed'
        '401':
          $ref: '#/components/responses/unauthenticated'
        '403':
          $ref: '#/components/responses/forbidden'
        '408':
          $ref: '#/components/responses/timeout'
        '413':
          $ref: '#/components/responses/too-large'
        '415':
          $ref: '#/components/responses/unsupported-media-type'
        '422':
          $ref: '#/components/responses/invalid'
        '429':
          $ref: '#/components/responses/rate-limited'
        '503':
          $ref: '#/components/responses/unavailable'
  /v1/changes:
    get:
      operationId: list_changes
      tags:
      - changes
      summary: List what has happened in a site key's rooms
      description: 'Oldest first. Store the `cursor` together with what you make of the page, and send it as `after`
        next time. A 409 means that a restore has lost changes that you were given: discard your copy, and start
        again.'
      security:
      - token: []
      parameters:
      - in: query
        name: after
        description: The `cursor` of the page before. Without it, the list starts over.
        schema:
          type: string
          maxLength: 200
        required: false
      - in: query
        name: limit
        description: The most items on one page.
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 1000
        required: false
      responses:
        '200':
          description: OK
          headers:
            RateLimit:
              $ref: '#/components/headers/RateLimit'
            RateLimit-Policy:
              $ref: '#/components/headers/RateLimit-Policy'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ChangePage'
        '400':
          $ref: '#/components/responses/malformed'
        '401':
          $ref: '#/components/responses/unauthenticated'
        '403':
          $ref: '#/components/responses/forbidden'
        '409':
          $ref: '#/components/responses/conflict'
        '422':
          $ref: '#/components/responses/invalid'
        '429':
          $ref: '#/components/responses/rate-limited'
        '503':
          $ref: '#/components/responses/unavailable'
  /v1/setup:
    get:
      operationId: get_setup
      tags:
      - setups
      summary: Read a share link's query
      security:
      - {}
      - token: []
      parameters:
      - in: query
        name: notation
        description: The dice, such as `2d6+3`, `2T6` or `4d6kh3`.
        schema:
          type: string
          examples:
          - 2d6+3
        required: false
        example: 2d6+3
      - in: query
        name: sides
        description: With `count` and `modifier`, instead of `notation`.
        schema:
          type: integer
          minimum: 2
          maximum: 10000
        required: false
      - in: query
        name: count
        description: How many dice with that many `sides`. The default is 1.
        schema:
          type: integer
          minimum: 1
          maximum: 1000
        required: false
      - in: query
        name: modifier
        description: Added to their sum. The default is 0.
        schema:
          type: integer
          minimum: -1000000
          maximum: 1000000
        required: false
      - in: query
        name: dialect
        description: Read `notation` as that program does.
        schema:
          type: string
          enum:
          - roll20
          - foundry
        required: false
      - in: query
        name: strict
        description: Refuse notation that would get a notice.
        schema:
          type: boolean
          default: false
        required: false
      - in: query
        name: bands
        description: Names for ranges of totals, which must not overlap and must cover every possible total. Repeat
          it, as `..6:Miss`, `7..9:Partial` and `10..:Hit`.
        schema:
          type: array
          minItems: 2
          maxItems: 100
          items:
            type: string
        required: false
        explode: true
        style: form
      - in: query
        name: rounds
        description: How many times the dice are thrown, in one roll.
        schema:
          type: integer
          default: 1
          minimum: 1
          maximum: 10000
        required: false
      - in: query
        name: max_throws
        description: 'How many throws the turn may have in all: 3 for Yatzy.'
        schema:
          type: integer
          minimum: 1
          maximum: 1000000
        required: false
      - in: query
        name: faces
        description: A name for each face, from face 1. `count` alone will then do for a notation.
        schema:
          type: array
          minItems: 2
          maxItems: 100
          items:
            type: string
            maxLength: 24
        required: false
        explode: true
        style: form
      - in: query
        name: explain
        description: Also say in this language what the notation means.
        schema:
          type: string
          enum:
          - da
          - nb
          - en
        required: false
      responses:
        '200':
          description: OK
          headers:
            RateLimit:
              $ref: '#/components/headers/RateLimit'
            RateLimit-Policy:
              $ref: '#/components/headers/RateLimit-Policy'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Setup'
        '400':
          $ref: '#/components/responses/malformed'
        '401':
          $ref: '#/components/responses/unauthenticated'
        '422':
          $ref: '#/components/responses/invalid'
        '429':
          $ref: '#/components/responses/rate-limited'
        '503':
          $ref: '#/components/responses/unavailable'
  /v1/odds:
    get:
      operationId: get_odds
      tags:
      - setups
      summary: Get the exact odds
      description: They are counted, never simulated. Odds that would take too long to count are refused at once,
        and those dice can still be rolled.
      security:
      - {}
      - token: []
      parameters:
      - in: query
        name: notation
        description: The dice, such as `2d6+3`, `2T6` or `4d6kh3`.
        schema:
          type: string
          examples:
          - 2d6+3
        required: false
        example: 2d6+3
      - in: query
        name: sides
        description: With `count` and `modifier`, instead of `notation`.
        schema:
          type: integer
          minimum: 2
          maximum: 10000
        required: false
      - in: query
        name: count
        description: How many dice with that many `sides`. The default is 1.
        schema:
          type: integer
          minimum: 1
          maximum: 1000
        required: false
      - in: query
        name: modifier
        description: Added to their sum. The default is 0.
        schema:
          type: integer
          minimum: -1000000
          maximum: 1000000
        required: false
      - in: query
        name: dialect
        description: Read `notation` as that program does.
        schema:
          type: string
          enum:
          - roll20
          - foundry
        required: false
      - in: query
        name: strict
        description: Refuse notation that people read in different ways. False takes the documented reading.
        schema:
          type: boolean
          default: true
        required: false
      - in: query
        name: bands
        description: Names for ranges of totals, which must not overlap and must cover every possible total. Repeat
          it, as `..6:Miss`, `7..9:Partial` and `10..:Hit`.
        schema:
          type: array
          minItems: 2
          maxItems: 100
          items:
            type: string
        required: false
        explode: true
        style: form
      responses:
        '200':
          description: OK
          headers:
            RateLimit:
              $ref: '#/components/headers/RateLimit'
            RateLimit-Policy:
              $ref: '#/components/headers/RateLimit-Policy'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Odds'
        '400':
          $ref: '#/components/responses/malformed'
        '401':
          $ref: '#/components/responses/unauthenticated'
        '422':
          $ref: '#/components/responses/invalid'
        '429':
          $ref: '#/components/responses/rate-limited'
        '503':
          $ref: '#/components/responses/unavailable'
  /v1/log:
    get:
      operationId: get_log
      tags:
      - log
      summary: Get the log's key and newest checkpoint
      security:
      - {}
      - token: []
      parameters: []
      responses:
        '200':
          description: OK
          headers:
            RateLimit:
              $ref: '#/components/headers/RateLimit'
            RateLimit-Policy:
              $ref: '#/components/headers/RateLimit-Policy'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Log'
        '400':
          $ref: '#/components/responses/malformed'
        '401':
          $ref: '#/components/responses/unauthenticated'
        '422':
          $ref: '#/components/responses/invalid'
        '429':
          $ref: '#/components/responses/rate-limited'
        '503':
          $ref: '#/components/responses/unavailable'
  /v1/log/checkpoint:
    get:
      operationId: get_checkpoint
      tags:
      - log
      summary: Get the newest checkpoint as a signed note
      security:
      - {}
      - token: []
      parameters: []
      responses:
        '200':
          description: OK
          headers:
            RateLimit:
              $ref: '#/components/headers/RateLimit'
            RateLimit-Policy:
              $ref: '#/components/headers/RateLimit-Policy'
          content:
            text/plain:
              schema:
                type: string
        '400':
          $ref: '#/components/responses/malformed'
        '401':
          $ref: '#/components/responses/unauthenticated'
        '422':
          $ref: '#/components/responses/invalid'
        '429':
          $ref: '#/components/responses/rate-limited'
        '503':
          $ref: '#/components/responses/unavailable'
  /v1/log/entries:
    get:
      operationId: list_entries
      tags:
      - log
      summary: List the log's receipts
      security:
      - {}
      - token: []
      parameters:
      - in: query
        name: start
        description: The index of the first entry.
        schema:
          type: integer
          default: 0
          minimum: 0
          maximum: 9007199254740991
        required: false
      - in: query
        name: limit
        description: The most items on one page.
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 1000
        required: false
      responses:
        '200':
          description: OK
          headers:
            RateLimit:
              $ref: '#/components/headers/RateLimit'
            RateLimit-Policy:
              $ref: '#/components/headers/RateLimit-Policy'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Entries'
        '400':
          $ref: '#/components/responses/malformed'
        '401':
          $ref: '#/components/responses/unauthenticated'
        '422':
          $ref: '#/components/responses/invalid'
        '429':
          $ref: '#/components/responses/rate-limited'
        '503':
          $ref: '#/components/responses/unavailable'
  /v1/log/consistency:
    get:
      operationId: get_consistency
      tags:
      - log
      summary: Prove that the log at one size extends itself at a smaller one
      security:
      - {}
      - token: []
      parameters:
      - in: query
        name: from
        description: The older checkpoint's size.
        schema:
          type: integer
          minimum: 0
          maximum: 9007199254740991
          examples:
          - 0
        required: true
        example: 0
      - in: query
        name: to
        description: The newer checkpoint's size. The default is the log's.
        schema:
          type: integer
          minimum: 0
          maximum: 9007199254740991
        required: false
      responses:
        '200':
          description: OK
          headers:
            RateLimit:
              $ref: '#/components/headers/RateLimit'
            RateLimit-Policy:
              $ref: '#/components/headers/RateLimit-Policy'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Consistency'
        '400':
          $ref: '#/components/responses/malformed'
        '401':
          $ref: '#/components/responses/unauthenticated'
        '422':
          $ref: '#/components/responses/invalid'
        '429':
          $ref: '#/components/responses/rate-limited'
        '503':
          $ref: '#/components/responses/unavailable'
  /healthz:
    get:
      operationId: get_health
      tags:
      - probes
      summary: Ask whether the process is alive
      security:
      - {}
      - token: []
      parameters: []
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Health'
  /readyz:
    get:
      operationId: get_readiness
      tags:
      - probes
      summary: Ask whether this node can serve
      description: It can when its database takes writes, and holds all of the log that the node has seen.
      security:
      - {}
      - token: []
      parameters: []
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Health'
        '503':
          $ref: '#/components/responses/unavailable'
  /metrics:
    get:
      operationId: get_metrics
      tags:
      - probes
      summary: Get Prometheus metrics
      description: They add up this node's workers. The bearer token is `TERNING_METRICS_TOKEN`; without that setting
        the route is off.
      security:
      - {}
      - token: []
      parameters: []
      responses:
        '200':
          description: OK
          content:
            text/plain:
              schema:
                type: string
        '401':
          $ref: '#/components/responses/unauthenticated'
        '404':
          $ref: '#/components/responses/not-found'
openapi: 3.1.0
components:
  schemas:
    Reading:
      type: object
      properties:
        notation:
          type: string
          description: One thing that the text may mean. It is accepted as it stands.
          examples:
          - (2d6)>=6
        rounds:
          type: integer
          description: The rounds to send with it, where the text may ask for several.
          examples:
          - 3
      required:
      - notation
      examples:
      - notation: (2d6)>=6
    FieldError:
      type: object
      properties:
        pointer:
          type: string
          description: The field or parameter.
          examples:
          - '#/rounds'
        detail:
          type: string
          description: What is wrong with it.
          examples:
          - Must be a whole number from 1 to 10000.
        code:
          type: string
          description: The cause, as a stable name.
        position:
          type:
          - integer
          - 'null'
          description: An index, from 0, into the notation as it was sent.
        rewrite:
          type:
          - string
          - 'null'
          description: A notation that says what was probably meant.
        params:
          type: object
          description: The values in the message, for translating it.
          additionalProperties: {}
        readings:
          type: array
          description: 'Where people differ: what the text may mean. Send one of them.'
          items:
            $ref: '#/components/schemas/Reading'
      required:
      - detail
      - pointer
      examples:
      - pointer: '#/rounds'
        detail: Must be a whole number from 1 to 10000.
    Problem:
      type: object
      properties:
        type:
          type: string
          description: A stable name for the kind of problem.
          examples:
          - urn:terning:problem:not-found
        title:
          type: string
          description: The same for people.
          examples:
          - Not found
        status:
          type: integer
          description: The HTTP status.
          examples:
          - 404
        detail:
          type: string
          description: The cause.
          examples:
          - There is no roll with this id.
        errors:
          type: array
          description: One item for each field at fault.
          items:
            $ref: '#/components/schemas/FieldError'
        roll:
          type: string
          description: 'For a `ref` that is taken: the id of the roll that has it.'
        room:
          type: string
          description: 'For a room''s `ref` that is taken: the id of that room.'
      required:
      - detail
      - status
      - title
      - type
      examples:
      - type: urn:terning:problem:not-found
        title: Not found
        status: 404
        detail: There is no roll with this id.
    NewRoll:
      type: object
      properties:
        notation:
          type: string
          description: The dice, such as `2d6+3`, `2T6` or `4d6kh3`.
          examples:
          - 2d6+3
        sides:
          type: integer
          minimum: 2
          maximum: 10000
          description: With `count` and `modifier`, instead of `notation`.
        count:
          type: integer
          minimum: 1
          maximum: 1000
          description: How many dice with that many `sides`. The default is 1.
        modifier:
          type: integer
          minimum: -1000000
          maximum: 1000000
          description: Added to their sum. The default is 0.
        dialect:
          type: string
          enum:
          - roll20
          - foundry
          description: Read `notation` as that program does.
        strict:
          type: boolean
          description: Refuse notation that people read in different ways. False takes the documented reading. The
            default is true.
        bands:
          type: array
          minItems: 2
          maxItems: 100
          description: Names for ranges of totals, which must not overlap and must cover every possible total. The
            roll then tells where it `landed`.
          items:
            allOf:
            - $ref: '#/components/schemas/Band'
        rounds:
          type: integer
          minimum: 1
          maximum: 10000
          description: How many times the dice are thrown, in one roll. The default is 1.
        max_throws:
          type: integer
          minimum: 1
          maximum: 1000000
          description: 'How many throws the turn may have in all: 3 for Yatzy.'
        faces:
          type: array
          minItems: 2
          maxItems: 100
          description: A name for each face, from face 1. `count` alone will then do for a notation.
          items:
            type: string
            maxLength: 24
        label:
          type: string
          description: What the roll is for. It takes the place of the notation's own labels and comment.
          maxLength: 200
        player:
          type: string
          description: Who it is for. A player's token sets this itself.
          maxLength: 80
        hidden:
          type: boolean
          description: Only the room's owner sees the roll, until it is revealed. The default is false.
        private:
          type: boolean
          description: 'With a player''s token: only that player and the owner see it. The default is false.'
        ref:
          type: string
          description: Your own id for the turn, which a room takes once. It is signed, and cannot be erased.
          examples:
          - turn-7
          pattern: ^[A-Za-z0-9._:-]{1,80}$
        client_commits:
          type: array
          minItems: 1
          maxItems: 8
          description: Commits to the players' seeds. They make this a two-step roll.
          items:
            type: string
            pattern: ^[0-9a-fA-F]{64}$
      additionalProperties: false
    Notice:
      type: object
      properties:
        code:
          type: string
          description: The cause, as a stable name.
          examples:
          - strict_comparison
        detail:
          type: string
          description: The same in words. Outside a roll, they follow Accept-Language.
          examples:
          - '> may leave out 7 itself, as in mathematics, or include it, as in Roll20. Write >= and the number that
            you mean (at character 5). Try 5d10>=8'
        position:
          type:
          - integer
          - 'null'
          description: An index, from 0, into the notation as it was sent.
          examples:
          - 4
        rewrite:
          type:
          - string
          - 'null'
          description: A notation that says what was probably meant.
          examples:
          - 5d10>=8
        params:
          type: object
          description: The values in the message, for translating it.
          examples:
          - symbol: '>'
            target: 7
          additionalProperties: {}
        readings:
          type: array
          description: 'Outside a roll: what the text may mean.'
          items:
            $ref: '#/components/schemas/Reading'
      required:
      - code
      - detail
      - params
      - position
      - rewrite
      examples:
      - code: strict_comparison
        detail: '> may leave out 7 itself, as in mathematics, or include it, as in Roll20. Write >= and the number
          that you mean (at character 5). Try 5d10>=8'
        position: 4
        rewrite: 5d10>=8
        params:
          symbol: '>'
          target: 7
    Term:
      type: object
      properties:
        notation:
          type: string
          description: One dice term.
          examples:
          - 4d6kh3
        sides:
          type: integer
          description: A Fate die has 3.
          examples:
          - 6
      required:
      - notation
      - sides
    Change:
      type: object
      properties:
        position:
          type: integer
          description: Which die.
          examples:
          - 0
        drawn:
          type: array
          description: All that was thrown for it.
          examples:
          - - 1
            - 5
          items:
            type: integer
      required:
      - drawn
      - position
    Result:
      type: object
      properties:
        dice:
          type: array
          description: Every die on the table, term by term, in the order thrown.
          examples:
          - - 2
            - 4
            - 1
            - 3
          items:
            type: integer
        per_term:
          type: array
          description: How many of them belong to each of `terms`.
          examples:
          - - 4
          items:
            type: integer
        dropped:
          type: array
          description: Positions, from 0, of the dice that do not count.
          examples:
          - - 2
          items:
            type: integer
        changed:
          type: array
          description: Dice that were rerolled, compounded, penetrated or clamped.
          examples:
          - []
          items:
            $ref: '#/components/schemas/Change'
        sum:
          type: integer
          description: The dice that count, added up.
          examples:
          - 9
        total:
          type: integer
          description: The value of the whole notation.
          examples:
          - 11
      required:
      - changed
      - dice
      - dropped
      - per_term
      - sum
      - total
    Summary:
      type: object
      properties:
        highest:
          type:
          - integer
          - 'null'
          description: The highest die that counts. Null when none does.
          examples:
          - 4
        lowest:
          type:
          - integer
          - 'null'
          description: The lowest.
          examples:
          - 2
        mean_die:
          type:
          - number
          - 'null'
          description: Their mean.
          examples:
          - 3.0
        mean_total:
          type: number
          description: The mean of the rounds' totals.
          examples:
          - 11.0
      required:
      - highest
      - lowest
      - mean_die
      - mean_total
    Record:
      type: object
      properties:
        receipt:
          type: string
          description: The log entry, as a signed note.
          examples:
          - |
            terning-entry/v2
            log terning/3f9a1c0b7d2e4a58
            index 0
            room 7802fcdc61963ae3257d6a5d695d7fc893e667d6fa8d2aa962c27cdcc72bfd75
            kind roll
            hidden 0
            seq 1
            prev 0000000000000000000000000000000000000000000000000000000000000000
            body c7292316498b5967929519007248d7f35e7e095953ca191369e77fe73521b296
            ref 0000000000000000000000000000000000000000000000000000000000000000

            — terning/3f9a1c0b7d2e4a58 Q3MDibfx79meJbR5lRyfFbcKVvsUa6Hzlalp0fznSRQEQpFOUJnoPXLnWmp2ZFhYnhOovkzHPGhGpxslJEkEhCztBQA=
        body:
          type:
          - string
          - 'null'
          description: The JSON that the entry commits to. Null while the roll is hidden from you.
          examples:
          - '{"id":"9tQ2xk7VbN4mR8cW1pLs5A","time":"2026-01-05T18:30:12.345Z","by":"owner","notation":"4d6kh3+2","rounds":1,"hidden":false,"max_throws":null,"parent":null,"throw":1,"held":[],"text":null,"server_seed":"000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f","draws":[[4,6]],"digest":"82b1dadfae5e6899e18d9775f9123790000566e600c961dbc17fe66f16a8db33"}'
        text:
          type:
          - string
          - 'null'
          description: The JSON with the name and label that the body commits to, unless erased or hidden.
          examples:
          - null
      required:
      - body
      - receipt
      - text
    Band:
      type: object
      properties:
        min:
          type: integer
          description: Its lowest total. Left out where it has none.
          examples:
          - 7
        max:
          type: integer
          description: Its highest total. Left out where it has none.
          examples:
          - 9
        name:
          type: string
          description: What those totals are called, in up to 80 characters.
          examples:
          - Partial
      required:
      - name
      examples:
      - name: Partial
    Roll:
      type: object
      properties:
        id:
          type: string
          description: Unguessable. Whoever has it can read the roll.
          examples:
          - 9tQ2xk7VbN4mR8cW1pLs5A
        room:
          type: string
          description: The room's id, or `lobby`.
          examples:
          - Zk3vQ8mTn1bXc7RrW0yLpA
        seq:
          type: integer
          description: 'The roll''s number in its room: 1, 2, 3 and on, with no gaps.'
          examples:
          - 1
        status:
          type: string
          enum:
          - open
          - done
          - void
          description: '`open` until a two-step roll is finished or voided.'
          examples:
          - done
        hidden:
          type: boolean
          description: Whether only the owner can see it.
          examples:
          - false
        created_at:
          type: string
          description: By the server's clock, in UTC.
          examples:
          - '2026-01-05T18:30:12.345Z'
        by:
          type:
          - string
          - 'null'
          description: 'Whose token made it: `anyone`, `owner` or a player''s id.'
          examples:
          - owner
        player:
          type:
          - string
          - 'null'
          description: A name. While the roll is hidden from you, only that of a player who made it.
          examples:
          - null
        label:
          type:
          - string
          - 'null'
          description: What the roll was for.
          examples:
          - null
        erased:
          type: boolean
          description: Whether its name and label have been erased.
          examples:
          - false
        notation:
          type:
          - string
          - 'null'
          description: The canonical form.
          examples:
          - 4d6kh3+2
        rounds:
          type:
          - integer
          - 'null'
          description: How many times it was thrown.
          examples:
          - 1
        notices:
          type:
          - array
          - 'null'
          description: Where other rollers read the notation differently.
          examples:
          - []
          items:
            $ref: '#/components/schemas/Notice'
        terms:
          type:
          - array
          - 'null'
          description: The dice terms, from left to right.
          items:
            $ref: '#/components/schemas/Term'
        results:
          type:
          - array
          - 'null'
          description: One item for each round.
          items:
            $ref: '#/components/schemas/Result'
        omitted:
          type:
          - string
          - 'null'
          enum:
          - open
          - void
          - hidden
          - size
          - null
          description: Why `results` is null.
          examples:
          - null
        summary:
          description: The dice that count, over all rounds.
          anyOf:
          - $ref: '#/components/schemas/Summary'
          - type: 'null'
        parent:
          type:
          - string
          - 'null'
          description: The id of the roll that this one rerolls.
          examples:
          - null
        held:
          type:
          - array
          - 'null'
          description: The positions that were kept from it.
          examples:
          - []
          items:
            type: integer
        throw:
          type:
          - integer
          - 'null'
          description: Which throw of its turn this is, from 1.
          examples:
          - 1
        max_throws:
          type:
          - integer
          - 'null'
          description: How many throws the turn may have.
          examples:
          - null
        url:
          type: string
          description: The roll's page, which leads to its room.
          examples:
          - https://dice.example/r/9tQ2xk7VbN4mR8cW1pLs5A
        share_url:
          type:
          - string
          - 'null'
          description: The settings alone. Null when too long to open.
          examples:
          - https://dice.example/?notation=4d6kh3%2B2
        records:
          type: array
          description: The roll's entries in the log, oldest first, apart from its seeds.
          items:
            $ref: '#/components/schemas/Record'
        ref:
          type: string
          description: The caller's own id for the turn.
          examples:
          - turn-7
        private:
          type: boolean
          description: True while only one player and the owner can see it.
          examples:
          - true
        faces:
          type: array
          description: The name of each face, from face 1.
          examples:
          - - Heads
            - Tails
          items:
            type: string
        bands:
          type: array
          description: Names for ranges of totals, fixed before the throw.
          items:
            $ref: '#/components/schemas/Band'
        landed:
          type: array
          description: 'With `bands` and `results`: each round''s band.'
          examples:
          - - Hit
          items:
            type: string
        seeds:
          type: array
          description: The entries of the seeds that were given one at a time.
          items:
            $ref: '#/components/schemas/Record'
        waiting_for:
          type: array
          description: 'Once a seed is logged: the positions of the commits that lack one.'
          examples:
          - - 1
          items:
            type: integer
      required:
      - by
      - created_at
      - erased
      - held
      - hidden
      - id
      - label
      - max_throws
      - notation
      - notices
      - omitted
      - parent
      - player
      - records
      - results
      - room
      - rounds
      - seq
      - share_url
      - status
      - summary
      - terms
      - throw
      - url
      examples:
      - id: 9tQ2xk7VbN4mR8cW1pLs5A
        room: Zk3vQ8mTn1bXc7RrW0yLpA
        seq: 1
        status: done
        hidden: false
        created_at: '2026-01-05T18:30:12.345Z'
        by: owner
        player: null
        label: null
        erased: false
        notation: 4d6kh3+2
        rounds: 1
        notices: []
        terms:
        - notation: 4d6kh3
          sides: 6
        results:
        - dice:
          - 2
          - 4
          - 1
          - 3
          per_term:
          - 4
          dropped:
          - 2
          changed: []
          sum: 9
          total: 11
        omitted: null
        summary:
          highest: 4
          lowest: 2
          mean_die: 3.0
          mean_total: 11.0
        parent: null
        held: []
        throw: 1
        max_throws: null
        url: https://dice.example/r/9tQ2xk7VbN4mR8cW1pLs5A
        share_url: https://dice.example/?notation=4d6kh3%2B2
        records:
        - receipt: |
            terning-entry/v2
            log terning/3f9a1c0b7d2e4a58
            index 0
            room 7802fcdc61963ae3257d6a5d695d7fc893e667d6fa8d2aa962c27cdcc72bfd75
            kind roll
            hidden 0
            seq 1
            prev 0000000000000000000000000000000000000000000000000000000000000000
            body c7292316498b5967929519007248d7f35e7e095953ca191369e77fe73521b296
            ref 0000000000000000000000000000000000000000000000000000000000000000

            — terning/3f9a1c0b7d2e4a58 Q3MDibfx79meJbR5lRyfFbcKVvsUa6Hzlalp0fznSRQEQpFOUJnoPXLnWmp2ZFhYnhOovkzHPGhGpxslJEkEhCztBQA=
          body: '{"id":"9tQ2xk7VbN4mR8cW1pLs5A","time":"2026-01-05T18:30:12.345Z","by":"owner","notation":"4d6kh3+2","rounds":1,"hidden":false,"max_throws":null,"parent":null,"throw":1,"held":[],"text":null,"server_seed":"000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f","draws":[[4,6]],"digest":"82b1dadfae5e6899e18d9775f9123790000566e600c961dbc17fe66f16a8db33"}'
          text: null
    NewBatch:
      type: object
      properties:
        rolls:
          type: array
          minItems: 1
          maxItems: 100
          description: The rolls, in the order of their numbers.
          items:
            $ref: '#/components/schemas/NewRoll'
      required:
      - rolls
      additionalProperties: false
    Batch:
      type: object
      properties:
        data:
          type: array
          description: The rolls, in the order of their numbers.
          items:
            $ref: '#/components/schemas/Roll'
      required:
      - data
    Reroll:
      type: object
      properties:
        hold:
          type: array
          minItems: 0
          maxItems: 1000
          description: Positions, from 0, of the dice to keep.
          examples:
          - - 0
            - 2
          items:
            type: integer
            minimum: 0
            maximum: 999
        label:
          type: string
          description: The default is the label of the roll before.
          maxLength: 200
        ref:
          type: string
          description: Your own id for the turn, which a room takes once. It is signed, and cannot be erased.
          examples:
          - turn-7
          pattern: ^[A-Za-z0-9._:-]{1,80}$
        client_commits:
          type: array
          minItems: 1
          maxItems: 8
          description: Commits to the players' seeds. They make this a two-step roll.
          items:
            type: string
            pattern: ^[0-9a-fA-F]{64}$
      additionalProperties: false
    Finish:
      type: object
      properties:
        client_seeds:
          type: array
          minItems: 1
          maxItems: 8
          description: The seeds, in the order of their commits.
          items:
            type: string
            pattern: ^[0-9a-fA-F]{64}$
      required:
      - client_seeds
      additionalProperties: false
    NewSeed:
      type: object
      properties:
        client_seed:
          type: string
          description: One party's seed.
          pattern: ^[0-9a-fA-F]{64}$
      required:
      - client_seed
      additionalProperties: false
    ProvedRecord:
      type: object
      properties:
        receipt:
          type: string
          description: The log entry, as a signed note.
          examples:
          - |
            terning-entry/v2
            log terning/3f9a1c0b7d2e4a58
            index 0
            room 7802fcdc61963ae3257d6a5d695d7fc893e667d6fa8d2aa962c27cdcc72bfd75
            kind roll
            hidden 0
            seq 1
            prev 0000000000000000000000000000000000000000000000000000000000000000
            body c7292316498b5967929519007248d7f35e7e095953ca191369e77fe73521b296
            ref 0000000000000000000000000000000000000000000000000000000000000000

            — terning/3f9a1c0b7d2e4a58 Q3MDibfx79meJbR5lRyfFbcKVvsUa6Hzlalp0fznSRQEQpFOUJnoPXLnWmp2ZFhYnhOovkzHPGhGpxslJEkEhCztBQA=
        body:
          type:
          - string
          - 'null'
          description: The JSON that the entry commits to. Null while the roll is hidden from you.
          examples:
          - '{"id":"9tQ2xk7VbN4mR8cW1pLs5A","time":"2026-01-05T18:30:12.345Z","by":"owner","notation":"4d6kh3+2","rounds":1,"hidden":false,"max_throws":null,"parent":null,"throw":1,"held":[],"text":null,"server_seed":"000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f","draws":[[4,6]],"digest":"82b1dadfae5e6899e18d9775f9123790000566e600c961dbc17fe66f16a8db33"}'
        text:
          type:
          - string
          - 'null'
          description: The JSON with the name and label that the body commits to, unless erased or hidden.
          examples:
          - null
        path:
          type: array
          description: The RFC 6962 audit path from the entry to the checkpoint, in base64.
          examples:
          - []
          items:
            type: string
      required:
      - body
      - path
      - receipt
      - text
    Proof:
      type: object
      properties:
        id:
          type: string
          description: Unguessable. Whoever has it can read the roll.
          examples:
          - 9tQ2xk7VbN4mR8cW1pLs5A
        room:
          type: string
          description: The room's id, or `lobby`.
          examples:
          - Zk3vQ8mTn1bXc7RrW0yLpA
        seq:
          type: integer
          description: 'The roll''s number in its room: 1, 2, 3 and on, with no gaps.'
          examples:
          - 1
        status:
          type: string
          enum:
          - open
          - done
          - void
          description: '`open` until a two-step roll is finished or voided.'
          examples:
          - done
        hidden:
          type: boolean
          description: Whether only the owner can see it.
          examples:
          - false
        created_at:
          type: string
          description: By the server's clock, in UTC.
          examples:
          - '2026-01-05T18:30:12.345Z'
        by:
          type:
          - string
          - 'null'
          description: 'Whose token made it: `anyone`, `owner` or a player''s id.'
          examples:
          - owner
        player:
          type:
          - string
          - 'null'
          description: A name. While the roll is hidden from you, only that of a player who made it.
          examples:
          - null
        label:
          type:
          - string
          - 'null'
          description: What the roll was for.
          examples:
          - null
        erased:
          type: boolean
          description: Whether its name and label have been erased.
          examples:
          - false
        notation:
          type:
          - string
          - 'null'
          description: The canonical form.
          examples:
          - 4d6kh3+2
        rounds:
          type:
          - integer
          - 'null'
          description: How many times it was thrown.
          examples:
          - 1
        notices:
          type:
          - array
          - 'null'
          description: Where other rollers read the notation differently.
          examples:
          - []
          items:
            $ref: '#/components/schemas/Notice'
        terms:
          type:
          - array
          - 'null'
          description: The dice terms, from left to right.
          items:
            $ref: '#/components/schemas/Term'
        results:
          type:
          - array
          - 'null'
          description: One item for each round.
          items:
            $ref: '#/components/schemas/Result'
        omitted:
          type:
          - string
          - 'null'
          enum:
          - open
          - void
          - hidden
          - size
          - null
          description: Why `results` is null.
          examples:
          - null
        summary:
          description: The dice that count, over all rounds.
          anyOf:
          - $ref: '#/components/schemas/Summary'
          - type: 'null'
        parent:
          type:
          - string
          - 'null'
          description: The id of the roll that this one rerolls.
          examples:
          - null
        held:
          type:
          - array
          - 'null'
          description: The positions that were kept from it.
          examples:
          - []
          items:
            type: integer
        throw:
          type:
          - integer
          - 'null'
          description: Which throw of its turn this is, from 1.
          examples:
          - 1
        max_throws:
          type:
          - integer
          - 'null'
          description: How many throws the turn may have.
          examples:
          - null
        url:
          type: string
          description: The roll's page, which leads to its room.
          examples:
          - https://dice.example/r/9tQ2xk7VbN4mR8cW1pLs5A
        share_url:
          type:
          - string
          - 'null'
          description: The settings alone. Null when too long to open.
          examples:
          - https://dice.example/?notation=4d6kh3%2B2
        records:
          type: array
          description: The roll's entries in the log, oldest first, apart from its seeds.
          items:
            $ref: '#/components/schemas/ProvedRecord'
        ref:
          type: string
          description: The caller's own id for the turn.
          examples:
          - turn-7
        private:
          type: boolean
          description: True while only one player and the owner can see it.
          examples:
          - true
        faces:
          type: array
          description: The name of each face, from face 1.
          examples:
          - - Heads
            - Tails
          items:
            type: string
        bands:
          type: array
          description: Names for ranges of totals, fixed before the throw.
          items:
            $ref: '#/components/schemas/Band'
        landed:
          type: array
          description: 'With `bands` and `results`: each round''s band.'
          examples:
          - - Hit
          items:
            type: string
        seeds:
          type: array
          description: The entries of the seeds that were given one at a time.
          items:
            $ref: '#/components/schemas/ProvedRecord'
        waiting_for:
          type: array
          description: 'Once a seed is logged: the positions of the commits that lack one.'
          examples:
          - - 1
          items:
            type: integer
        checkpoint:
          type: string
          description: The log's size and root, as a signed note.
          examples:
          - |
            terning/3f9a1c0b7d2e4a58
            1
            lswt5TpFZQsvd9M6mgNfRaXqVDsji37pPdNSumVx2fk=

            — terning/3f9a1c0b7d2e4a58 Q3MDicHOamd8zvF6rvPNtW69ZBemxumYW/rhogUX5ga8ZkJCEDJXH7CX3knjiuBoiDKoD3z4k5LKw8fNzRU7rEJoWwk=
      required:
      - by
      - checkpoint
      - created_at
      - erased
      - held
      - hidden
      - id
      - label
      - max_throws
      - notation
      - notices
      - omitted
      - parent
      - player
      - records
      - results
      - room
      - rounds
      - seq
      - share_url
      - status
      - summary
      - terms
      - throw
      - url
      examples:
      - id: 9tQ2xk7VbN4mR8cW1pLs5A
        room: Zk3vQ8mTn1bXc7RrW0yLpA
        seq: 1
        status: done
        hidden: false
        created_at: '2026-01-05T18:30:12.345Z'
        by: owner
        player: null
        label: null
        erased: false
        notation: 4d6kh3+2
        rounds: 1
        notices: []
        terms:
        - notation: 4d6kh3
          sides: 6
        results:
        - dice:
          - 2
          - 4
          - 1
          - 3
          per_term:
          - 4
          dropped:
          - 2
          changed: []
          sum: 9
          total: 11
        omitted: null
        summary:
          highest: 4
          lowest: 2
          mean_die: 3.0
          mean_total: 11.0
        parent: null
        held: []
        throw: 1
        max_throws: null
        url: https://dice.example/r/9tQ2xk7VbN4mR8cW1pLs5A
        share_url: https://dice.example/?notation=4d6kh3%2B2
        records:
        - receipt: |
            terning-entry/v2
            log terning/3f9a1c0b7d2e4a58
            index 0
            room 7802fcdc61963ae3257d6a5d695d7fc893e667d6fa8d2aa962c27cdcc72bfd75
            kind roll
            hidden 0
            seq 1
            prev 0000000000000000000000000000000000000000000000000000000000000000
            body c7292316498b5967929519007248d7f35e7e095953ca191369e77fe73521b296
            ref 0000000000000000000000000000000000000000000000000000000000000000

            — terning/3f9a1c0b7d2e4a58 Q3MDibfx79meJbR5lRyfFbcKVvsUa6Hzlalp0fznSRQEQpFOUJnoPXLnWmp2ZFhYnhOovkzHPGhGpxslJEkEhCztBQA=
          body: '{"id":"9tQ2xk7VbN4mR8cW1pLs5A","time":"2026-01-05T18:30:12.345Z","by":"owner","notation":"4d6kh3+2","rounds":1,"hidden":false,"max_throws":null,"parent":null,"throw":1,"held":[],"text":null,"server_seed":"000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f","draws":[[4,6]],"digest":"82b1dadfae5e6899e18d9775f9123790000566e600c961dbc17fe66f16a8db33"}'
          text: null
          path: []
        checkpoint: |
          terning/3f9a1c0b7d2e4a58
          1
          lswt5TpFZQsvd9M6mgNfRaXqVDsji37pPdNSumVx2fk=

          — terning/3f9a1c0b7d2e4a58 Q3MDicHOamd8zvF6rvPNtW69ZBemxumYW/rhogUX5ga8ZkJCEDJXH7CX3knjiuBoiDKoD3z4k5LKw8fNzRU7rEJoWwk=
    MarkedDie:
      type: object
      properties:
        value:
          type: integer
          description: What it shows.
          examples:
          - 6
        sides:
          type: integer
          description: A Fate die has 3.
          examples:
          - 6
        marks:
          type: array
          description: Any of `dropped`, `held`, `rerolled`, `exploded`, `added`, `success`, `failure`, `subtracted`.
          examples:
          - - exploded
          items:
            type: string
        name:
          type:
          - string
          - 'null'
          description: Of the face that it shows, where faces have names.
          examples:
          - null
        counting:
          type: boolean
          description: True for a die of a rolled count, which is not added.
          examples:
          - true
      required:
      - marks
      - name
      - sides
      - value
      examples:
      - value: 6
        sides: 6
        marks:
        - exploded
        name: null
    MarkedRound:
      type: object
      properties:
        dice:
          type: array
          description: In the order of the round's `dice`.
          items:
            $ref: '#/components/schemas/MarkedDie'
        total:
          type: integer
          description: The value of the whole notation. A test is 1 if it passed, and else 0.
          examples:
          - 1
        tested:
          type: integer
          description: What a test held against its target.
          examples:
          - 17
      required:
      - dice
      - total
      examples:
      - dice:
        - value: 6
          sides: 6
          marks:
          - exploded
          name: null
        total: 1
    Marks:
      type: object
      properties:
        rounds:
          type: array
          description: One for each of the roll's `results`.
          items:
            $ref: '#/components/schemas/MarkedRound'
      required:
      - rounds
    Frequency:
      type: object
      properties:
        total:
          type: integer
          description: A total that can come up.
          examples:
          - 7
        observed:
          type: integer
          description: In how many rounds it did.
          examples:
          - 1650
        expected:
          type: number
          description: In how many it would, on average.
          examples:
          - 1666.7
        probability:
          type: number
          description: Its probability in one round.
          examples:
          - 0.1667
        stdev:
          type: number
          description: The standard deviation of `observed`.
          examples:
          - 37.3
        normal_low:
          type: integer
          description: The low end of the range that holds `observed` about 19 times in 20.
          examples:
          - 1594
        normal_high:
          type: integer
          description: The high end.
          examples:
          - 1740
      required:
      - expected
      - normal_high
      - normal_low
      - observed
      - probability
      - stdev
      - total
    ChiSquare:
      type: object
      properties:
        statistic:
          type: number
          description: With cells that expect fewer than 5 pooled.
          examples:
          - 9.3
        degrees_of_freedom:
          type: integer
          description: One less than the cells.
          examples:
          - 10
        p_value:
          type: number
          description: How often fair dice stray this far or further.
          examples:
          - 0.5
      required:
      - degrees_of_freedom
      - p_value
      - statistic
    BandFrequency:
      type: object
      properties:
        min:
          type: integer
          description: Its lowest total. Left out where it has none.
          examples:
          - 7
        max:
          type: integer
          description: Its highest total. Left out where it has none.
          examples:
          - 9
        name:
          type: string
          description: What those totals are called, in up to 80 characters.
          examples:
          - Partial
        probability:
          type: number
          description: That a round lands in it.
          examples:
          - 0.4167
        observed:
          type: integer
          description: In how many rounds it came up.
          examples:
          - 4150
        expected:
          type: number
          description: In how many it would, on average.
          examples:
          - 4166.7
      required:
      - expected
      - name
      - observed
      - probability
      examples:
      - name: Partial
        probability: 0.4167
        observed: 4150
        expected: 4166.7
    Frequencies:
      type: object
      properties:
        notation:
          type: string
          description: The canonical form.
          examples:
          - 2d6
        rounds:
          type: integer
          description: How many times it was thrown.
          examples:
          - 10000
        rows:
          type: array
          description: Every possible total, seen or not.
          items:
            $ref: '#/components/schemas/Frequency'
        mean_observed:
          type: number
          description: The mean of the rounds' totals.
          examples:
          - 7.01
        mean_expected:
          type: number
          description: The exact mean.
          examples:
          - 7.0
        chi_square:
          description: Null when the rounds are too few.
          anyOf:
          - $ref: '#/components/schemas/ChiSquare'
          - type: 'null'
        verdict:
          type: string
          enum:
          - too_few
          - consistent
          - unusual
          - very_unusual
          description: '`unusual` is p < 0.01, and `very_unusual` p < 0.0001.'
          examples:
          - consistent
        bands:
          type: array
          description: The roll's, in their order.
          items:
            $ref: '#/components/schemas/BandFrequency'
      required:
      - chi_square
      - mean_expected
      - mean_observed
      - notation
      - rounds
      - rows
      - verdict
      examples:
      - notation: 2d6
        rounds: 10000
        rows:
        - total: 7
          observed: 1650
          expected: 1666.7
          probability: 0.1667
          stdev: 37.3
          normal_low: 1594
          normal_high: 1740
        mean_observed: 7.01
        mean_expected: 7.0
        chi_square:
          statistic: 9.3
          degrees_of_freedom: 10
          p_value: 0.5
        verdict: consistent
    RollPage:
      type: object
      properties:
        has_more:
          type: boolean
          description: Whether there is another page.
          examples:
          - false
        next:
          type:
          - string
          - 'null'
          description: Its address, which is in the Link header too.
          examples:
          - null
        data:
          type: array
          description: A roll of more than 1,000 dice has no `results` here.
          items:
            $ref: '#/components/schemas/Roll'
      required:
      - data
      - has_more
      - next
    DieStats:
      type: object
      properties:
        sides:
          type: integer
          description: The size of die.
          examples:
          - 6
        fate:
          type: boolean
          description: True for Fate dice, whose faces are minus, blank and plus.
          examples:
          - true
        count:
          type: integer
          description: How many faces were thrown. A held die is not thrown again.
          examples:
          - 60
        mean:
          type: number
          description: Their mean. A Fate die's faces are -1, 0 and 1.
          examples:
          - 3.517
        percentile:
          type: number
          description: The percentage of fair players who throw a lower sum, with half of the ties.
          examples:
          - 53.0
        faces:
          type:
          - array
          - 'null'
          description: How often each came, from 1 up.
          examples:
          - - 9
            - 12
            - 8
            - 11
            - 10
            - 10
          items:
            type: integer
        chi_square:
          description: Null when the throws are too few.
          examples:
          - statistic: 1.0
            degrees_of_freedom: 5
            p_value: 0.963
          anyOf:
          - $ref: '#/components/schemas/ChiSquare'
          - type: 'null'
        verdict:
          type:
          - string
          - 'null'
          enum:
          - too_few
          - consistent
          - unusual
          - very_unusual
          - null
          description: Null, like `faces`, when there are too many faces to list.
          examples:
          - consistent
      required:
      - chi_square
      - count
      - faces
      - mean
      - percentile
      - sides
      - verdict
      examples:
      - sides: 6
        count: 60
        mean: 3.517
        percentile: 53.0
        faces:
        - 9
        - 12
        - 8
        - 11
        - 10
        - 10
        chi_square:
          statistic: 1.0
          degrees_of_freedom: 5
          p_value: 0.963
        verdict: consistent
    Doubles:
      type: object
      properties:
        sides:
          type: integer
          description: The size of die.
          examples:
          - 6
        fate:
          type: boolean
          description: True for Fate dice, whose faces are minus, blank and plus.
          examples:
          - true
        throws:
          type: integer
          description: The rounds in which just two such dice were thrown afresh.
          examples:
          - 30
        count:
          type: integer
          description: In how many their first faces were alike.
          examples:
          - 5
        expected:
          type: number
          description: In how many they would be, on average.
          examples:
          - 5.0
        percentile:
          type: number
          description: The percentage of fair players who get fewer, with half of the ties.
          examples:
          - 52.04
      required:
      - count
      - expected
      - percentile
      - sides
      - throws
      examples:
      - sides: 6
        throws: 30
        count: 5
        expected: 5.0
        percentile: 52.04
    Stats:
      type: object
      properties:
        dice:
          type: array
          description: Smallest die first.
          items:
            $ref: '#/components/schemas/DieStats'
        doubles:
          type: array
          description: For each die that has been thrown in pairs.
          items:
            $ref: '#/components/schemas/Doubles'
        players:
          type: array
          description: 'When asked for: the names that have rolled here, up to 1,000.'
          items:
            type: string
      required:
      - dice
      - doubles
      examples:
      - dice:
        - sides: 6
          count: 60
          mean: 3.517
          percentile: 53.0
          faces:
          - 9
          - 12
          - 8
          - 11
          - 10
          - 10
          chi_square:
            statistic: 1.0
            degrees_of_freedom: 5
            p_value: 0.963
          verdict: consistent
        doubles:
        - sides: 6
          throws: 30
          count: 5
          expected: 5.0
          percentile: 52.04
    NewRoom:
      type: object
      properties:
        ref:
          type: string
          description: 'With a site key: your own id for the game, which that key can use once.'
          examples:
          - game-1042
          pattern: ^[A-Za-z0-9._:-]{1,80}$
        name:
          type: string
          description: Anyone who can read the room sees it.
          examples:
          - Friday Yatzy
          maxLength: 80
        members_only:
          type: boolean
          description: Only the room's tokens and its site key can read it. Otherwise anyone can.
      additionalProperties: false
    CreatedRoom:
      type: object
      properties:
        id:
          type: string
          description: Unguessable. Whoever has it can read the room, unless that is `members_only`.
          examples:
          - Zk3vQ8mTn1bXc7RrW0yLpA
        name:
          type:
          - string
          - 'null'
          description: Its name.
          examples:
          - Friday Yatzy
        url:
          type: string
          description: The room's page.
          examples:
          - https://dice.example/rooms/Zk3vQ8mTn1bXc7RrW0yLpA
        created_at:
          type: string
          description: In UTC.
          examples:
          - '2026-01-05T18:30:12.345Z'
        last_seq:
          type: integer
          description: The number of its newest roll, or 0.
          examples:
          - 0
        ref:
          type: string
          description: Its site's own id for it. Only its owner and its site see this.
          examples:
          - game-1042
        closed:
          type: boolean
          description: True once it takes no more rolls.
          examples:
          - true
        members_only:
          type: boolean
          description: True if only its tokens and its site key can read it.
          examples:
          - true
        owner_token:
          type: string
          description: Shown only here. Only its hash is kept.
          examples:
          - owner_H7EF6PbW4TGYK4XM0fby8RbkdWtR83qPx-T4_zWm7Ik
      required:
      - created_at
      - id
      - last_seq
      - name
      - owner_token
      - url
      examples:
      - id: Zk3vQ8mTn1bXc7RrW0yLpA
        name: Friday Yatzy
        url: https://dice.example/rooms/Zk3vQ8mTn1bXc7RrW0yLpA
        created_at: '2026-01-05T18:30:12.345Z'
        last_seq: 0
        owner_token: owner_H7EF6PbW4TGYK4XM0fby8RbkdWtR83qPx-T4_zWm7Ik
    Room:
      type: object
      properties:
        id:
          type: string
          description: Unguessable. Whoever has it can read the room, unless that is `members_only`.
          examples:
          - Zk3vQ8mTn1bXc7RrW0yLpA
        name:
          type:
          - string
          - 'null'
          description: Its name.
          examples:
          - Friday Yatzy
        url:
          type: string
          description: The room's page.
          examples:
          - https://dice.example/rooms/Zk3vQ8mTn1bXc7RrW0yLpA
        created_at:
          type: string
          description: In UTC.
          examples:
          - '2026-01-05T18:30:12.345Z'
        last_seq:
          type: integer
          description: The number of its newest roll, or 0.
          examples:
          - 0
        ref:
          type: string
          description: Its site's own id for it. Only its owner and its site see this.
          examples:
          - game-1042
        closed:
          type: boolean
          description: True once it takes no more rolls.
          examples:
          - true
        members_only:
          type: boolean
          description: True if only its tokens and its site key can read it.
          examples:
          - true
      required:
      - created_at
      - id
      - last_seq
      - name
      - url
      examples:
      - id: Zk3vQ8mTn1bXc7RrW0yLpA
        name: Friday Yatzy
        url: https://dice.example/rooms/Zk3vQ8mTn1bXc7RrW0yLpA
        created_at: '2026-01-05T18:30:12.345Z'
        last_seq: 0
    RoomPage:
      type: object
      properties:
        has_more:
          type: boolean
          description: Whether there is another page.
          examples:
          - false
        next:
          type:
          - string
          - 'null'
          description: Its address, which is in the Link header too.
          examples:
          - null
        data:
          type: array
          description: Newest first.
          items:
            $ref: '#/components/schemas/Room'
      required:
      - data
      - has_more
      - next
    Visitor:
      type: object
      properties:
        role:
          type: string
          enum:
          - anyone
          - owner
          - player
          description: What your token is here.
          examples:
          - owner
        id:
          type:
          - string
          - 'null'
          description: A player's id.
          examples:
          - null
        name:
          type:
          - string
          - 'null'
          description: A player's name.
          examples:
          - null
      required:
      - id
      - name
      - role
    VisitedRoom:
      type: object
      properties:
        id:
          type: string
          description: Unguessable. Whoever has it can read the room, unless that is `members_only`.
          examples:
          - Zk3vQ8mTn1bXc7RrW0yLpA
        name:
          type:
          - string
          - 'null'
          description: Its name.
          examples:
          - Friday Yatzy
        url:
          type: string
          description: The room's page.
          examples:
          - https://dice.example/rooms/Zk3vQ8mTn1bXc7RrW0yLpA
        created_at:
          type: string
          description: In UTC.
          examples:
          - '2026-01-05T18:30:12.345Z'
        last_seq:
          type: integer
          description: The number of its newest roll, or 0.
          examples:
          - 0
        ref:
          type: string
          description: Its site's own id for it. Only its owner and its site see this.
          examples:
          - game-1042
        closed:
          type: boolean
          description: True once it takes no more rolls.
          examples:
          - true
        members_only:
          type: boolean
          description: True if only its tokens and its site key can read it.
          examples:
          - true
        you:
          description: Who is asking.
          $ref: '#/components/schemas/Visitor'
        has_players:
          type: boolean
          description: True once it has had a player.
          examples:
          - true
      required:
      - created_at
      - id
      - last_seq
      - name
      - url
      - you
      examples:
      - id: Zk3vQ8mTn1bXc7RrW0yLpA
        name: Friday Yatzy
        url: https://dice.example/rooms/Zk3vQ8mTn1bXc7RrW0yLpA
        created_at: '2026-01-05T18:30:12.345Z'
        last_seq: 0
        you:
          role: owner
          id: null
          name: null
    RoomUpdate:
      type: object
      properties:
        name:
          type: string
          description: Takes the place of the old name. Blank or null leaves none.
          examples:
          - Yatzy
          maxLength: 80
        members_only:
          type: boolean
          description: It cannot be turned on once the room has had a player or a site key.
      additionalProperties: false
    OwnerToken:
      type: object
      properties:
        owner_token:
          type: string
          description: Shown only here. Only its hash is kept.
          examples:
          - owner_H7EF6PbW4TGYK4XM0fby8RbkdWtR83qPx-T4_zWm7Ik
      required:
      - owner_token
    NewPlayer:
      type: object
      properties:
        name:
          type: string
          description: Every roll by this player's token carries it.
          examples:
          - Red
          maxLength: 80
        may_set_ref:
          type: boolean
          description: Lets this player's token give a roll any `ref`, another player's turn too.
      required:
      - name
      additionalProperties: false
    CreatedPlayer:
      type: object
      properties:
        id:
          type: string
          description: The `by` of this player's rolls.
          examples:
          - b5Hn0sVxQe2Jd9TgK4uMcw
        name:
          type:
          - string
          - 'null'
          description: Null once erased.
          examples:
          - Red
        revoked:
          type: boolean
          description: Whether the token has been taken back.
          examples:
          - false
        created_at:
          type: string
          description: In UTC.
          examples:
          - '2026-01-05T18:30:12.345Z'
        may_set_ref:
          type: boolean
          description: True if the token can give a roll a `ref`.
          examples:
          - true
        token:
          type: string
          description: Shown only here. Only its hash is kept.
          examples:
          - player_fSes1-8wZ5vyekSBrFWZINv7Sauw8Cdq76INs6vLCc0
        url:
          type: string
          description: The room's page, with the token in its fragment, which browsers do not send.
          examples:
          - https://dice.example/rooms/Zk3vQ8mTn1bXc7RrW0yLpA#token=player_fSes1-8wZ5vyekSBrFWZINv7Sauw8Cdq76INs6vLCc0
        name_taken:
          type: boolean
          description: True if an earlier player of the room has this name too.
          examples:
          - true
      required:
      - created_at
      - id
      - name
      - revoked
      - token
      - url
      examples:
      - id: b5Hn0sVxQe2Jd9TgK4uMcw
        name: Red
        revoked: false
        created_at: '2026-01-05T18:30:12.345Z'
        token: player_fSes1-8wZ5vyekSBrFWZINv7Sauw8Cdq76INs6vLCc0
        url: https://dice.example/rooms/Zk3vQ8mTn1bXc7RrW0yLpA#token=player_fSes1-8wZ5vyekSBrFWZINv7Sauw8Cdq76INs6vLCc0
    Player:
      type: object
      properties:
        id:
          type: string
          description: The `by` of this player's rolls.
          examples:
          - b5Hn0sVxQe2Jd9TgK4uMcw
        name:
          type:
          - string
          - 'null'
          description: Null once erased.
          examples:
          - Red
        revoked:
          type: boolean
          description: Whether the token has been taken back.
          examples:
          - false
        created_at:
          type: string
          description: In UTC.
          examples:
          - '2026-01-05T18:30:12.345Z'
        may_set_ref:
          type: boolean
          description: True if the token can give a roll a `ref`.
          examples:
          - true
      required:
      - created_at
      - id
      - name
      - revoked
      examples:
      - id: b5Hn0sVxQe2Jd9TgK4uMcw
        name: Red
        revoked: false
        created_at: '2026-01-05T18:30:12.345Z'
    PlayerPage:
      type: object
      properties:
        has_more:
          type: boolean
          description: Whether there is another page.
          examples:
          - false
        next:
          type:
          - string
          - 'null'
          description: Its address, which is in the Link header too.
          examples:
          - null
        data:
          type: array
          description: All of them, oldest first.
          items:
            $ref: '#/components/schemas/Player'
      required:
      - data
      - has_more
      - next
    Erase:
      type: object
      properties:
        player:
          type: string
          description: The name to erase. Case matters.
          examples:
          - Red
          maxLength: 80
        roll:
          type: string
          description: A roll's id. The text of its whole turn is erased.
          maxLength: 80
        all_text:
          type: boolean
          description: Erase every name, label, named face and band, and the room's name.
      additionalProperties: false
    Erasure:
      type: object
      properties:
        rolls:
          type: integer
          description: How many rolls lost their text.
          examples:
          - 0
        players:
          type: integer
          description: How many players were revoked. With `rolls` 0 too, the room had no such name.
          examples:
          - 1
        record:
          description: The log's entry on it, or the first of several. Null when there was no text to erase.
          examples:
          - null
          anyOf:
          - $ref: '#/components/schemas/Record'
          - type: 'null'
        mentions:
          type: array
          description: 'For a name: the ids of the rolls that still hold it in a label, face or band, or in another
            case.'
          items:
            type: string
        namesakes:
          type: array
          description: The ids of the players who have it in another case.
          items:
            type: string
        in_room_name:
          type: boolean
          description: True if the room's name still holds it.
          examples:
          - true
      required:
      - players
      - record
      - rolls
      examples:
      - rolls: 0
        players: 1
        record: null
    EraseEverywhere:
      type: object
      properties:
        player:
          type: string
          description: The name to erase. Case matters.
          examples:
          - Red
          maxLength: 80
        dry_run:
          type: boolean
          description: Erase nothing, and answer with what would go. Two people may share a name.
      required:
      - player
      additionalProperties: false
    RoomErasure:
      type: object
      properties:
        rolls:
          type: integer
          description: How many rolls lost their text.
          examples:
          - 0
        players:
          type: integer
          description: How many players were revoked. With `rolls` 0 too, the room had no such name.
          examples:
          - 1
        record:
          description: The log's entry on it, or the first of several. Null when there was no text to erase.
          examples:
          - null
          anyOf:
          - $ref: '#/components/schemas/Record'
          - type: 'null'
        mentions:
          type: array
          description: 'For a name: the ids of the rolls that still hold it in a label, face or band, or in another
            case.'
          items:
            type: string
        namesakes:
          type: array
          description: The ids of the players who have it in another case.
          items:
            type: string
        in_room_name:
          type: boolean
          description: True if the room's name still holds it.
          examples:
          - true
        room:
          type: string
          description: The room's id.
          examples:
          - Zk3vQ8mTn1bXc7RrW0yLpA
      required:
      - players
      - record
      - rolls
      - room
      examples:
      - rolls: 0
        players: 1
        record: null
        room: Zk3vQ8mTn1bXc7RrW0yLpA
    SiteErasure:
      type: object
      properties:
        rooms:
          type: array
          description: Each room in which the name stood or stands.
          items:
            $ref: '#/components/schemas/RoomErasure'
      required:
      - rooms
    SiteChange:
      type: object
      properties:
        id:
          type: string
          description: The leaf hash of its entry in the log, in hex.
          examples:
          - 96cc2de53a45650b2f77d33a9a035f45a5ea543b238b7ee93dd352ba6571d9f9
        type:
          type: string
          description: '`roll.created`, `roll.updated`, `rolls.erased`, `room.closed`, `room.deleted` or `log.restored`.
            More may be added.'
          examples:
          - roll.created
        timestamp:
          type: string
          description: When it happened, in UTC.
          examples:
          - '2026-01-05T18:30:12.345Z'
        room:
          type:
          - string
          - 'null'
          description: The room's id. Null for `log.restored`.
          examples:
          - Zk3vQ8mTn1bXc7RrW0yLpA
        data:
          description: 'By `type`: the roll as it now stands, as its owner sees it; `seqs`, the erased rolls as
            `[first, last]` ranges; the room''s `last_seq`; or `lost_checkpoint`.'
          anyOf:
          - $ref: '#/components/schemas/Roll'
          - type: object
            required:
            - seqs
            properties:
              seqs:
                type: array
                items:
                  type: array
                  items:
                    type: integer
          - type: object
            required:
            - last_seq
            properties:
              last_seq:
                type: integer
          - type: object
            required:
            - lost_checkpoint
            properties:
              lost_checkpoint:
                type:
                - string
                - 'null'
      required:
      - data
      - id
      - room
      - timestamp
      - type
    ChangePage:
      type: object
      properties:
        data:
          type: array
          description: Oldest first. A page may be short, or empty, and yet not be the last.
          items:
            $ref: '#/components/schemas/SiteChange'
        has_more:
          type: boolean
          description: Whether to ask again at once.
          examples:
          - false
        cursor:
          type: string
          description: Opaque. Send it as `after` to get what follows this page.
          examples:
          - zcMiG3dDIzXDG0DxAAAAAAAAAAAAAAAAAAAAAJbMLeU6RWULL3fTOpoDX0Wl6lQ7I4t-6T3TUrplcdn5
      required:
      - cursor
      - data
      - has_more
    Setup:
      type: object
      properties:
        notation:
          type: string
          description: The canonical form.
          examples:
          - 2d6+3
        rounds:
          type: integer
          description: How many times it is thrown.
          examples:
          - 1
        max_throws:
          type:
          - integer
          - 'null'
          description: How many throws a turn may have.
          examples:
          - null
        min:
          type:
          - integer
          - 'null'
          description: No total is lower. Null when unbounded.
          examples:
          - 5
        max:
          type:
          - integer
          - 'null'
          description: No total is higher. Null when unbounded.
          examples:
          - 15
        terms:
          type: array
          description: The dice terms, from left to right.
          examples:
          - - notation: 2d6
              sides: 6
          items:
            $ref: '#/components/schemas/Term'
        notices:
          type: array
          description: Where other rollers read the notation differently.
          examples:
          - []
          items:
            $ref: '#/components/schemas/Notice'
        share_url:
          type:
          - string
          - 'null'
          description: A link to these settings. Null when too long to open.
          examples:
          - https://dice.example/?notation=2d6%2B3
        secret:
          type: boolean
          description: True if the text asks for a secret roll, as `/gmroll` does.
          examples:
          - true
        explanation:
          type: string
          description: 'With `explain`: what the notation means, in plain words.'
        faces:
          type: array
          description: The name of each face, from face 1.
          examples:
          - - Heads
            - Tails
          items:
            type: string
        bands:
          type: array
          description: Names for ranges of totals.
          items:
            $ref: '#/components/schemas/Band'
      required:
      - max
      - max_throws
      - min
      - notation
      - notices
      - rounds
      - share_url
      - terms
      examples:
      - notation: 2d6+3
        rounds: 1
        max_throws: null
        min: 5
        max: 15
        terms:
        - notation: 2d6
          sides: 6
        notices: []
        share_url: https://dice.example/?notation=2d6%2B3
    Chance:
      type: object
      properties:
        total:
          type: integer
          description: A total that can come up.
          examples:
          - 7
        ways:
          type:
          - string
          - 'null'
          description: In how many of the outcomes, in decimal. Null when those would be too long to send.
          examples:
          - '6'
        probability:
          type: number
          description: Rounded from the exact count.
          examples:
          - 0.1667
        at_least:
          type: number
          description: The probability of this total or a higher one.
          examples:
          - 0.5833
      required:
      - at_least
      - probability
      - total
      - ways
    BandOdds:
      type: object
      properties:
        min:
          type: integer
          description: Its lowest total. Left out where it has none.
          examples:
          - 7
        max:
          type: integer
          description: Its highest total. Left out where it has none.
          examples:
          - 9
        name:
          type: string
          description: What those totals are called, in up to 80 characters.
          examples:
          - Partial
        probability:
          type: number
          description: That a round lands in it.
          examples:
          - 0.4167
      required:
      - name
      - probability
      examples:
      - name: Partial
        probability: 0.4167
    Odds:
      type: object
      properties:
        notation:
          type: string
          description: The canonical form.
          examples:
          - 2d6
        min:
          type:
          - integer
          - 'null'
          description: The lowest total. Null when unbounded.
          examples:
          - 2
        max:
          type:
          - integer
          - 'null'
          description: The highest total. Null when unbounded.
          examples:
          - 12
        mean:
          type: number
          description: The mean total.
          examples:
          - 7.0
        mean_exact:
          type:
          - string
          - 'null'
          description: The same as a fraction, such as `21/2`. May be null when `truncated`.
          examples:
          - '7'
        stdev:
          type: number
          description: The standard deviation.
          examples:
          - 2.415
        outcomes:
          type:
          - string
          - 'null'
          description: How many equally likely outcomes there are, in decimal.
          examples:
          - '36'
        truncated:
          type: boolean
          description: Whether explosions were cut off, where less than 1e-12 of the probability remained.
          examples:
          - false
        distribution:
          type: array
          description: Lowest total first.
          items:
            $ref: '#/components/schemas/Chance'
        notices:
          type: array
          description: Where other rollers read the notation differently.
          examples:
          - []
          items:
            $ref: '#/components/schemas/Notice'
        bands:
          type: array
          description: Those that were given, in their order.
          items:
            $ref: '#/components/schemas/BandOdds'
      required:
      - distribution
      - max
      - mean
      - mean_exact
      - min
      - notation
      - notices
      - outcomes
      - stdev
      - truncated
      examples:
      - notation: 2d6
        min: 2
        max: 12
        mean: 7.0
        mean_exact: '7'
        stdev: 2.415
        outcomes: '36'
        truncated: false
        distribution:
        - total: 7
          ways: '6'
          probability: 0.1667
          at_least: 0.5833
        notices: []
    Log:
      type: object
      properties:
        origin:
          type: string
          description: The log's name.
          examples:
          - terning/3f9a1c0b7d2e4a58
        size:
          type: integer
          description: How many entries it holds.
          examples:
          - 1
        keys:
          type: array
          description: The keys that verify its signatures.
          examples:
          - - terning/3f9a1c0b7d2e4a58+43730389+ATtqJ7zOtqQtYqOo0CpvDXNlMhV3HeJDpjrASKGLWdop
          items:
            type: string
        checkpoint:
          type: string
          description: Its size and root, as a signed note.
          examples:
          - |
            terning/3f9a1c0b7d2e4a58
            1
            lswt5TpFZQsvd9M6mgNfRaXqVDsji37pPdNSumVx2fk=

            — terning/3f9a1c0b7d2e4a58 Q3MDicHOamd8zvF6rvPNtW69ZBemxumYW/rhogUX5ga8ZkJCEDJXH7CX3knjiuBoiDKoD3z4k5LKw8fNzRU7rEJoWwk=
      required:
      - checkpoint
      - keys
      - origin
      - size
    Entries:
      type: object
      properties:
        entries:
          type: array
          description: Receipts, in the log's order.
          examples:
          - - |
              terning-entry/v2
              log terning/3f9a1c0b7d2e4a58
              index 0
              room 7802fcdc61963ae3257d6a5d695d7fc893e667d6fa8d2aa962c27cdcc72bfd75
              kind roll
              hidden 0
              seq 1
              prev 0000000000000000000000000000000000000000000000000000000000000000
              body c7292316498b5967929519007248d7f35e7e095953ca191369e77fe73521b296
              ref 0000000000000000000000000000000000000000000000000000000000000000

              — terning/3f9a1c0b7d2e4a58 Q3MDibfx79meJbR5lRyfFbcKVvsUa6Hzlalp0fznSRQEQpFOUJnoPXLnWmp2ZFhYnhOovkzHPGhGpxslJEkEhCztBQA=
          items:
            type: string
      required:
      - entries
    Consistency:
      type: object
      properties:
        to:
          type: integer
          description: The size that the proof leads to.
          examples:
          - 1
        path:
          type: array
          description: The RFC 6962 consistency proof, in base64.
          examples:
          - []
          items:
            type: string
      required:
      - path
      - to
    Health:
      type: object
      properties:
        status:
          type: string
          description: Always `ok`.
          examples:
          - ok
      required:
      - status
  responses:
    malformed:
      description: 'The request is malformed: `urn:terning:problem:malformed`'
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
          example:
            type: urn:terning:problem:malformed
            title: The request is malformed
            status: 400
            detail: 'The JSON must be an object, such as {"notation": "2d6"}.'
    unauthenticated:
      description: 'A valid token is needed: `urn:terning:problem:unauthenticated`'
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
          example:
            type: urn:terning:problem:unauthenticated
            title: A valid token is needed
            status: 401
            detail: The Authorization header must read `Bearer TOKEN`.
    forbidden:
      description: 'This token may not do that: `urn:terning:problem:forbidden`'
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
          example:
            type: urn:terning:problem:forbidden
            title: This token may not do that
            status: 403
            detail: A player's token rolls as that player only. Leave `player` out.
    not-found:
      description: 'Not found: `urn:terning:problem:not-found`'
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
          example:
            type: urn:terning:problem:not-found
            title: Not found
            status: 404
            detail: There is no roll with this id.
    timeout:
      description: 'The request was too slow: `urn:terning:problem:timeout`'
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
          example:
            type: urn:terning:problem:timeout
            title: The request was too slow
            status: 408
            detail: The body took too long to arrive.
    conflict:
      description: 'That is not possible now: `urn:terning:problem:conflict`'
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
          example:
            type: urn:terning:problem:conflict
            title: That is not possible now
            status: 409
            detail: This is not a two-step roll, so there is nothing to finish.
    gone:
      description: 'The room has been deleted: `urn:terning:problem:gone`'
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
          example:
            type: urn:terning:problem:gone
            title: The room has been deleted
            status: 410
            detail: The room has been deleted, with its rolls. Only its export can still be fetched.
    too-large:
      description: 'The request is too large: `urn:terning:problem:too-large`'
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
          example:
            type: urn:terning:problem:too-large
            title: The request is too large
            status: 413
            detail: The body must be at most 64 KiB.
    unsupported-media-type:
      description: 'The body''s type is not supported: `urn:terning:problem:unsupported-media-type`'
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
          example:
            type: urn:terning:problem:unsupported-media-type
            title: The body's type is not supported
            status: 415
            detail: Send the body with a Content-Type of application/json or application/x-www-form-urlencoded.
    invalid:
      description: 'The request is not valid: `urn:terning:problem:invalid`'
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
          example:
            type: urn:terning:problem:invalid
            title: The request is not valid
            status: 422
            detail: 'rounds: Must be a whole number from 1 to 10000.'
            errors:
            - pointer: '#/rounds'
              detail: Must be a whole number from 1 to 10000.
    rate-limited:
      description: 'The rate limit is reached: `urn:terning:problem:rate-limited`'
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
          example:
            type: urn:terning:problem:rate-limited
            title: The rate limit is reached
            status: 429
            detail: This would pass the limit of 12,000 points a minute. Try again in 42 s.
      headers:
        Retry-After:
          $ref: '#/components/headers/Retry-After'
    unavailable:
      description: 'The service is unavailable: `urn:terning:problem:unavailable`'
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
          example:
            type: urn:terning:problem:unavailable
            title: The service is unavailable
            status: 503
            detail: The database cannot be used just now.
      headers:
        Retry-After:
          $ref: '#/components/headers/Retry-After'
  headers:
    Location:
      description: The address of what was made.
      schema:
        type: string
    Idempotent-Replayed:
      description: '`true` when this repeats the response to an earlier request.'
      schema:
        type: string
    RateLimit:
      description: 'The points left and the seconds until they are renewed: `"points";r=11999;t=60`.'
      schema:
        type: string
    RateLimit-Policy:
      description: 'The points in each window: `"points";q=12000;w=60`.'
      schema:
        type: string
    Retry-After:
      description: How many seconds to wait.
      schema:
        type: string
  securitySchemes:
    token:
      type: http
      scheme: bearer
      description: An owner's token, a player's, or a site key.
