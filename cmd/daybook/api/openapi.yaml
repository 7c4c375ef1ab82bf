openapi: 3.0.3
info:
  title: Daybook
  version: "1"
  description: |
    A payments ledger in which a command may arrive any number of times and money moves once.

    **Commands** are POSTs with an `Idempotency-Key`. Make a new key for each intent, and keep it on
    every retry. A body is a JSON object of at most 64 KiB. An unknown or repeated field, `null` for a
    required one, and text with NUL or invalid Unicode are each a 400 that names the field.

    | Answer | Stored | Send again with the same key? |
    |---|---|---|
    | 201 | Yes | Harmless |
    | 422 | Yes, as a refusal | Gives the same answer. A new try needs a new key |
    | 409 | No. The key belongs to another request | Never succeeds |
    | 400, 401, 403, 404, 405, 413 | No. The key stays free | After correcting |
    | 429 | No. The key stays free | Yes, after `Retry-After` |
    | 500, 503, or no answer | Perhaps | Yes. Only that tells you the outcome |

    **Queries** are GETs, and reflect every command acknowledged before they began. A parameter that is
    unknown, repeated or empty is a 400. Filters combine with "and".

    **The log is permanent, so card data must never enter it.** Track data, a metadata key such as `cvv`,
    or a card number in free text is `card_data_rejected`, and is neither echoed nor logged. `reference`
    and `processor_reference` may be any digits.

    Each operation's `x-role` is the least role that may use it: `read`, `write` or `admin`, in rising order.
    Another tenant's object is a 404. Later releases add fields and values, so ignore those you do not know.
servers:
  - url: http://127.0.0.1:8080
security:
  - apiKey: []
tags:
  - name: Commands
  - name: Queries
  - name: Service

paths:
  /v1/payments:
    post:
      tags: [Commands]
      operationId: createPayment
      summary: Record a sale or an authorization
      x-role: write
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/CreatePayment" }
            examples:
              sale:
                value: { amount: 1000, currency: USD, processor: external, reference: order-1 }
              authorization:
                value: { amount: 1000, currency: USD, processor: external, capture: manual, metadata: { cart: "81" } }
      responses:
        "201": { $ref: "#/components/responses/Succeeded" }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "409": { $ref: "#/components/responses/KeyReused" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "429": { $ref: "#/components/responses/TooMany" }
        "500": { $ref: "#/components/responses/InternalError" }
        "503": { $ref: "#/components/responses/Unavailable" }
    get:
      tags: [Queries]
      operationId: listPayments
      summary: List payments, newest first
      x-role: read
      parameters:
        - { name: status, in: query, schema: { $ref: "#/components/schemas/PaymentStatus" } }
        - { name: reference, in: query, schema: { type: string }, example: order-1 }
        - { name: account, in: query, schema: { type: string }, example: main }
        - name: metadata
          in: query
          style: deepObject
          description: "`metadata[cart]=81` selects payments with that key and value. The value may be empty."
          schema: { $ref: "#/components/schemas/Metadata" }
        - $ref: "#/components/parameters/Currency"
        - $ref: "#/components/parameters/From"
        - $ref: "#/components/parameters/To"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Consistency"
      responses:
        "200":
          description: A page of payments. `from` and `to` apply to `created_at`.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/PaymentList" }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "429": { $ref: "#/components/responses/TooMany" }
        "500": { $ref: "#/components/responses/InternalError" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/payments/{id}/captures:
    post:
      tags: [Commands]
      operationId: capturePayment
      summary: Capture some or all of an authorization
      description: Debits `processor:<name>` and credits the payment's account. A payment may be captured in several parts.
      x-role: write
      parameters: &changeParameters
        - $ref: "#/components/parameters/PaymentID"
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Capture" }
            example: { amount: 400, final: true }
      responses: &changeResponses
        "201": { $ref: "#/components/responses/Succeeded" }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/KeyReused" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "422": { $ref: "#/components/responses/Refused" }
        "429": { $ref: "#/components/responses/TooMany" }
        "500": { $ref: "#/components/responses/InternalError" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/payments/{id}/voids:
    post:
      tags: [Commands]
      operationId: voidPayment
      summary: Release what is not captured
      description: Moves no money. What is captured stays captured and refundable.
      x-role: write
      parameters: *changeParameters
      requestBody:
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Void" }
            example: {}
      responses: *changeResponses

  /v1/payments/{id}/refunds:
    post:
      tags: [Commands]
      operationId: refundPayment
      summary: Return some or all of what is captured
      description: Debits the payment's account and credits `processor:<name>`. A payment may be refunded in several parts.
      x-role: write
      parameters: *changeParameters
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Refund" }
            example: { amount: 300, reason: Arrived damaged }
      responses: *changeResponses

  /v1/payments/{id}:
    get:
      tags: [Queries]
      operationId: getPayment
      summary: Get a payment
      x-role: read
      parameters:
        - $ref: "#/components/parameters/PaymentID"
        - $ref: "#/components/parameters/Consistency"
      responses:
        "200":
          description: The payment.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Payment" }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "429": { $ref: "#/components/responses/TooMany" }
        "500": { $ref: "#/components/responses/InternalError" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/payments/{id}/events:
    get:
      tags: [Queries]
      operationId: listPaymentEvents
      summary: Get a payment's timeline, oldest first
      description: Includes refusals. It is read from the log itself, so it is always fresh and never waits.
      x-role: read
      parameters:
        - $ref: "#/components/parameters/PaymentID"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Consistency"
      responses:
        "200": { $ref: "#/components/responses/Events" }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "429": { $ref: "#/components/responses/TooMany" }
        "500": { $ref: "#/components/responses/InternalError" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/operations:
    get:
      tags: [Queries]
      operationId: listOperations
      summary: List operations, newest first
      x-role: read
      parameters:
        - { name: status, in: query, schema: { $ref: "#/components/schemas/OperationStatus" } }
        - { name: type, in: query, schema: { $ref: "#/components/schemas/OperationType" } }
        - { name: payment_id, in: query, schema: { $ref: "#/components/schemas/PaymentID" } }
        - { name: processor_reference, in: query, schema: { type: string } }
        - name: idempotency_key
          in: query
          description: Finds what this key did, on any route. Give it without quotes.
          schema: { type: string, minLength: 1, maxLength: 255 }
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Consistency"
      responses:
        "200":
          description: A page of operations, refused ones included.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/OperationList" }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "429": { $ref: "#/components/responses/TooMany" }
        "500": { $ref: "#/components/responses/InternalError" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/operations/{id}:
    get:
      tags: [Queries]
      operationId: getOperation
      summary: Get an operation
      x-role: read
      parameters:
        - { name: id, in: path, required: true, schema: { $ref: "#/components/schemas/OperationID" } }
        - $ref: "#/components/parameters/Consistency"
      responses:
        "200":
          description: The operation.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Operation" }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "429": { $ref: "#/components/responses/TooMany" }
        "500": { $ref: "#/components/responses/InternalError" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/balances:
    get:
      tags: [Queries]
      operationId: listBalances
      summary: List balances, by account and currency
      x-role: read
      parameters:
        - { name: account, in: query, schema: { type: string }, example: main }
        - { name: prefix, in: query, description: How the account's name starts., schema: { type: string }, example: "processor:" }
        - { name: negative, in: query, description: Whether the balance is below zero., schema: { type: boolean } }
        - $ref: "#/components/parameters/Currency"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Consistency"
      responses:
        "200":
          description: A page of balances. An account has a row only for a currency in which it has postings.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/BalanceList" }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "429": { $ref: "#/components/responses/TooMany" }
        "500": { $ref: "#/components/responses/InternalError" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/entries:
    get:
      tags: [Queries]
      operationId: listEntries
      summary: List the journal, oldest first
      x-role: read
      parameters:
        - { name: account, in: query, description: The account on either side., schema: { type: string }, example: main }
        - $ref: "#/components/parameters/Currency"
        - $ref: "#/components/parameters/From"
        - $ref: "#/components/parameters/To"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Consistency"
      responses:
        "200":
          description: A page of entries. `from` and `to` apply to `posted_at`.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/EntryList" }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "429": { $ref: "#/components/responses/TooMany" }
        "500": { $ref: "#/components/responses/InternalError" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/events:
    get:
      tags: [Queries]
      operationId: listEvents
      summary: Read the tenant's log, in order
      description: Any event's `id` is a cursor. To follow the log, ask again with that of the last event you have.
      x-role: read
      parameters:
        - { name: type, in: query, schema: { $ref: "#/components/schemas/EventType" } }
        - { name: actor, in: query, schema: { $ref: "#/components/schemas/Actor" } }
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Consistency"
      responses:
        "200": { $ref: "#/components/responses/Events" }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "429": { $ref: "#/components/responses/TooMany" }
        "500": { $ref: "#/components/responses/InternalError" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /healthz:
    get:
      tags: [Service]
      operationId: getHealth
      summary: Ask whether the process is alive
      security: []
      responses:
        "200":
          description: It is, whatever the state of its stores.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [status]
                properties:
                  status: { type: string, enum: [ok] }

  /readyz:
    get:
      tags: [Service]
      operationId: getReadiness
      summary: Ask whether the node can take requests
      security: []
      responses:
        "200":
          description: The log and the database answer. Neither lag nor an outage of NATS makes a node unready.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Readiness" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /openapi.yaml:
    get:
      tags: [Service]
      operationId: getSpecification
      summary: Get this file
      security: []
      responses:
        "200":
          description: The description of the API that this node serves.
          content:
            application/yaml: {}

components:
  securitySchemes:
    apiKey:
      type: http
      scheme: bearer
      description: A `dbk_…` key from `daybook tenants create` or `daybook keys create`. A revoked key stops within a second.

  parameters:
    IdempotencyKey:
      name: Idempotency-Key
      in: header
      required: true
      description: |
        1 to 255 printable ASCII characters, bare or in double quotes. Its scope is the tenant and the route,
        and it never expires. A request is a repeat if its path and parsed body are the same: field order,
        spacing, the currency's case and spelled-out defaults do not matter.
      schema: { type: string, pattern: "^[ -~]+$" }
      example: order-1
    PaymentID:
      name: id
      in: path
      required: true
      schema: { $ref: "#/components/schemas/PaymentID" }
    Currency:
      name: currency
      in: query
      description: An ISO 4217 code, in any case.
      schema: { type: string, pattern: "^[A-Za-z]{3}$" }
    From:
      name: from
      in: query
      description: The earliest time to include. Write a `+` as `%2B`.
      schema: { $ref: "#/components/schemas/Time" }
    To:
      name: to
      in: query
      description: The earliest time to leave out.
      schema: { $ref: "#/components/schemas/Time" }
    Limit:
      name: limit
      in: query
      description: The most items on a page.
      schema: { type: integer, minimum: 1, maximum: 1000, default: 100 }
    Cursor:
      name: cursor
      in: query
      description: The previous page's `next`. It never expires, and outlives a rebuild.
      schema: { type: string }
    Consistency:
      name: consistency
      in: query
      description: "`fresh` waits up to 5 s for the read model to catch up, and is then a 503. `eventual` reads it as it is."
      schema: { type: string, enum: [fresh, eventual], default: fresh }

  headers:
    Replayed:
      description: Present if an earlier request stored the operation.
      schema: { type: boolean, enum: [true] }
    RetryAfter:
      description: Seconds to wait before sending the request again.
      required: true
      schema: { type: integer, minimum: 1 }

  responses:
    Succeeded:
      description: The operation succeeded and is on disk. A repeat shows the same operation, with the payment as it is now.
      headers:
        Location:
          description: The operation's path.
          required: true
          schema: { type: string, pattern: "^/v1/operations/op_[0-9a-f]{32}$" }
        Idempotent-Replayed: { $ref: "#/components/headers/Replayed" }
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            required: [operation, payment]
            properties:
              operation: { $ref: "#/components/schemas/Operation" }
              payment: { $ref: "#/components/schemas/Payment" }
    Events:
      description: A page of events.
      content:
        application/json:
          schema: { $ref: "#/components/schemas/EventList" }
    BadRequest:
      description: |
        Nothing is stored and the key stays free. Correct the request before sending it again.

        | Code | When |
        |---|---|
        | `invalid_request` | `field` is missing, unknown, repeated, of the wrong type or out of range |
        | `card_data_rejected` | `field` looks like card data |
        | `idempotency_key_required` | A command has no `Idempotency-Key` |
      content:
        application/problem+json:
          schema:
            allOf:
              - $ref: "#/components/schemas/Problem"
              - properties: { code: { enum: [invalid_request, card_data_rejected, idempotency_key_required] } }
          example:
            type: urn:daybook:problem:invalid_request
            title: Invalid request
            status: 400
            code: invalid_request
            detail: currency is required
            field: currency
    Unauthorized:
      description: "`unauthorized`: the API key is missing, unknown or revoked. Nothing is stored; retry only with another."
      headers:
        WWW-Authenticate: { required: true, schema: { type: string, enum: [Bearer] } }
      content:
        application/problem+json:
          schema:
            allOf:
              - $ref: "#/components/schemas/Problem"
              - properties: { code: { enum: [unauthorized] } }
    Forbidden:
      description: "`forbidden`: the API key's role is too low. Nothing is stored; retry only with another."
      content:
        application/problem+json:
          schema:
            allOf:
              - $ref: "#/components/schemas/Problem"
              - properties: { code: { enum: [forbidden] } }
    NotFound:
      description: "`not_found`: the tenant has nothing with this ID, or there is no such route. Nothing is stored."
      content:
        application/problem+json:
          schema:
            allOf:
              - $ref: "#/components/schemas/Problem"
              - properties: { code: { enum: [not_found] } }
    MethodNotAllowed:
      description: "`method_not_allowed`: any path's answer to a method that it does not take. Do not retry."
      headers:
        Allow: { required: true, schema: { type: string } }
      content:
        application/problem+json:
          schema:
            allOf:
              - $ref: "#/components/schemas/Problem"
              - properties: { code: { enum: [method_not_allowed] } }
    KeyReused:
      description: |
        `idempotency_key_reused`: the key belongs to another request, so this one never succeeds. Look at
        `operation` before you try a new key, or you may pay twice.
      content:
        application/problem+json:
          schema:
            allOf:
              - $ref: "#/components/schemas/Problem"
              - required: [operation]
                properties: { code: { enum: [idempotency_key_reused] } }
    TooLarge:
      description: "`body_too_large`: the body is over 64 KiB. Nothing is stored; retry with a shorter one."
      content:
        application/problem+json:
          schema:
            allOf:
              - $ref: "#/components/schemas/Problem"
              - properties: { code: { enum: [body_too_large] } }
    Refused:
      description: |
        The payment's state forbids the command. The refusal is stored, and stays this key's answer whatever
        happens later. A new try needs a new key.
      headers:
        Idempotent-Replayed: { $ref: "#/components/headers/Replayed" }
      content:
        application/problem+json:
          schema:
            allOf:
              - $ref: "#/components/schemas/Problem"
              - required: [operation, payment]
                properties: { code: { $ref: "#/components/schemas/RefusalCode" } }
    TooMany:
      description: |
        Nothing is stored and the key stays free.

        | Code | When | Retry |
        |---|---|---|
        | `rate_limited` | The tenant's commands, or its queries, are over `--rate-limit` on this node (by default 50000 a second) | Yes |
        | `too_many_refusals` | The command would be refused, and the payment has 1000 refusals already | Helps only once the payment's state allows it |
      headers:
        Retry-After: { $ref: "#/components/headers/RetryAfter" }
      content:
        application/problem+json:
          schema:
            allOf:
              - $ref: "#/components/schemas/Problem"
              - properties: { code: { enum: [rate_limited, too_many_refusals] } }
    InternalError:
      description: "`internal_error`: a fault whose cause is in the server's log. Retrying with the same key is safe."
      content:
        application/problem+json:
          schema:
            allOf:
              - $ref: "#/components/schemas/Problem"
              - properties: { code: { enum: [internal_error] } }
    Unavailable:
      description: |
        Send the request again, to any node. A command may or may not be stored, so keep its key.

        | Code | When |
        |---|---|
        | `overloaded` | Too many requests are in progress or waiting |
        | `unavailable` | A store did not answer, or a read model is too far behind |
      headers:
        Retry-After: { $ref: "#/components/headers/RetryAfter" }
      content:
        application/problem+json:
          schema:
            allOf:
              - $ref: "#/components/schemas/Problem"
              - properties: { code: { enum: [overloaded, unavailable] } }

  schemas:
    PaymentID: { type: string, pattern: "^pay_[0-9a-f]{32}$", example: pay_5d1c7e0a93b48f26a1c04e7b9d35f862 }
    OperationID: { type: string, pattern: "^op_[0-9a-f]{32}$", example: op_5d1c7e0a93b48f26a1c04e7b9d35f862 }
    EventID: { type: string, pattern: "^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$", example: 5d1c7e0a-93b4-8f26-a1c0-4e7b9d35f862 }
    Time: { type: string, format: date-time, description: "RFC 3339. Answers are in UTC, to the microsecond.", example: "2027-01-31T12:00:00Z" }
    Amount: { type: integer, format: int64, minimum: 1, maximum: 999999999999999, description: ISO 4217 minor units., example: 1000 }
    Part: { type: integer, format: int64, minimum: 0, maximum: 999999999999999, description: "Minor units, perhaps none." }
    Total: { type: number, description: "A whole number of minor units. It can outgrow 64 bits, so do not read it as a float." }
    Currency: { type: string, pattern: "^[A-Z]{3}$", example: USD }
    Actor: { type: string, description: "An API key's name, `cli:<user>` for an administrative command, or `system`.", example: admin }
    Reference: { type: string, maxLength: 255, description: At most 255 bytes. It need not be unique. }
    Prose: { type: string, maxLength: 1000 }
    CaptureMode: { type: string, enum: [automatic, manual], description: "`automatic`, the default, is a sale; `manual` is an authorization." }
    Role: { type: string, enum: [read, write, admin] }
    Next: { type: string, nullable: true, description: "The next page's `cursor`, or null on the last page." }
    Metadata:
      type: object
      description: Your own notes. A key has 1 to 255 bytes.
      maxProperties: 50
      additionalProperties: { type: string, maxLength: 500 }

    CreatePayment:
      type: object
      additionalProperties: false
      required: [amount, currency, processor]
      properties:
        amount: { $ref: "#/components/schemas/Amount" }
        currency: { type: string, pattern: "^[A-Za-z]{3}$", description: "The ISO 4217 code of a currency in use, in any case." }
        processor: { type: string, description: "Every tenant has `external`, which records money that moved elsewhere and succeeds at once." }
        capture: { $ref: "#/components/schemas/CaptureMode" }
        account: { type: string, default: main, description: The account that captures credit. }
        payment_method: { type: string, maxLength: 255, description: A processor's token. It never enters the log. }
        reference: { $ref: "#/components/schemas/Reference" }
        processor_reference: { $ref: "#/components/schemas/Reference" }
        description: { $ref: "#/components/schemas/Prose" }
        metadata: { $ref: "#/components/schemas/Metadata" }
        expires_at:
          type: string
          format: date-time
          description: |
            When an authorization ends: by default in 7 days, and always in the future. From then on captures are
            refused. Daybook looks twice a second for such payments, and releases the rest with `payment.expired`.
    Capture:
      type: object
      additionalProperties: false
      required: [amount]
      properties:
        amount: { $ref: "#/components/schemas/Amount" }
        final: { type: boolean, default: false, description: Release whatever this capture leaves. }
        processor_reference: { $ref: "#/components/schemas/Reference" }
    Void:
      type: object
      additionalProperties: false
      properties:
        processor_reference: { $ref: "#/components/schemas/Reference" }
    Refund:
      type: object
      additionalProperties: false
      required: [amount]
      properties:
        amount: { $ref: "#/components/schemas/Amount" }
        reason: { $ref: "#/components/schemas/Prose" }
        processor_reference: { $ref: "#/components/schemas/Reference" }

    PaymentStatus:
      type: string
      description: Once anything is captured, a void or an expiry only releases the rest, and the status goes by the money.
      enum: [pending, requires_action, unknown, declined, authorized, partially_captured, captured, partially_refunded, refunded, voided, expired]
    Payment:
      type: object
      additionalProperties: false
      required: [id, status, amount, currency, captured, capturable, refunded, refundable, disputed, revision, processor, account, capture, created_at]
      properties:
        id: { $ref: "#/components/schemas/PaymentID" }
        status: { $ref: "#/components/schemas/PaymentStatus" }
        amount: { $ref: "#/components/schemas/Amount" }
        currency: { $ref: "#/components/schemas/Currency" }
        captured: { $ref: "#/components/schemas/Part" }
        capturable: { $ref: "#/components/schemas/Part" }
        refunded: { $ref: "#/components/schemas/Part" }
        refundable: { $ref: "#/components/schemas/Part" }
        disputed: { $ref: "#/components/schemas/Part" }
        revision: { type: integer, minimum: 0, description: That of the payment's latest event. }
        reference: { $ref: "#/components/schemas/Reference" }
        processor: { type: string }
        account: { type: string }
        capture: { $ref: "#/components/schemas/CaptureMode" }
        expires_at: { $ref: "#/components/schemas/Time" }
        description: { $ref: "#/components/schemas/Prose" }
        metadata: { $ref: "#/components/schemas/Metadata" }
        created_at: { $ref: "#/components/schemas/Time" }
      example:
        id: pay_5d1c7e0a93b48f26a1c04e7b9d35f862
        status: partially_refunded
        amount: 1000
        currency: USD
        captured: 1000
        capturable: 0
        refunded: 300
        refundable: 700
        disputed: 0
        revision: 1
        reference: order-1
        processor: external
        account: main
        capture: automatic
        created_at: "2027-01-31T12:00:00Z"

    OperationType: { type: string, enum: [sale, authorize, capture, void, refund, expire] }
    OperationStatus:
      type: string
      description: The first three are open and the rest are final. On `external`, an operation ends at once as `succeeded` or `refused`.
      enum: [pending, requires_action, unknown, succeeded, failed, reversed, refused]
    RefusalCode:
      type: string
      description: |
        | Code | When |
        |---|---|
        | `capture_exceeds_authorized` | The amount is above `capturable` |
        | `refund_exceeds_captured` | The amount is above `refundable` |
        | `authorization_expired` | A capture comes after `expires_at` |
        | `already_voided` | A void comes after another, with nothing captured |
        | `invalid_state` | A capture comes after the rest was released, or a void finds nothing to release |
        | `too_many_operations` | The payment has had 1000 operations |
      enum: [capture_exceeds_authorized, refund_exceeds_captured, authorization_expired, already_voided, invalid_state, too_many_operations]
    Refusal:
      type: object
      additionalProperties: false
      required: [code, message]
      properties:
        code: { $ref: "#/components/schemas/RefusalCode" }
        message: { type: string }
    Progress:
      type: object
      description: An operation as an event states it. `amount` is what was asked for, or what a void or an expiry released.
      additionalProperties: false
      required: [id, type, status, amount, currency]
      properties:
        id: { $ref: "#/components/schemas/OperationID" }
        type: { $ref: "#/components/schemas/OperationType" }
        status: { $ref: "#/components/schemas/OperationStatus" }
        amount: { $ref: "#/components/schemas/Part" }
        currency: { $ref: "#/components/schemas/Currency" }
        processor_reference: { $ref: "#/components/schemas/Reference" }
        reason: { $ref: "#/components/schemas/Prose" }
        refusal: { $ref: "#/components/schemas/Refusal" }
    Operation:
      type: object
      description: All that one idempotency key has done. `amount` is what was asked for, or what a void or an expiry released.
      additionalProperties: false
      required: [id, type, status, amount, currency, payment_id, actor, created_at]
      properties:
        id: { $ref: "#/components/schemas/OperationID" }
        type: { $ref: "#/components/schemas/OperationType" }
        status: { $ref: "#/components/schemas/OperationStatus" }
        amount: { $ref: "#/components/schemas/Part" }
        currency: { $ref: "#/components/schemas/Currency" }
        processor_reference: { $ref: "#/components/schemas/Reference" }
        reason: { $ref: "#/components/schemas/Prose" }
        refusal: { $ref: "#/components/schemas/Refusal" }
        payment_id: { $ref: "#/components/schemas/PaymentID" }
        actor: { $ref: "#/components/schemas/Actor" }
        created_at: { $ref: "#/components/schemas/Time" }
      example:
        id: op_0b8e44f2c6718a59b3d2907f1e6ac4d5
        type: refund
        status: succeeded
        amount: 300
        currency: USD
        payment_id: pay_5d1c7e0a93b48f26a1c04e7b9d35f862
        actor: admin
        created_at: "2027-02-01T09:30:00Z"

    Posting:
      type: object
      description: One debit and one credit of the same amount. It is the only way in which a balance changes.
      additionalProperties: false
      required: [debit, credit, amount, currency]
      properties:
        debit: { type: string }
        credit: { type: string }
        amount: { $ref: "#/components/schemas/Amount" }
        currency: { $ref: "#/components/schemas/Currency" }
    Entry:
      type: object
      description: |
        A posting in the journal. `occurred_at` is its event's time. `posted_at` is that or, if later, the
        previous entry's `posted_at`, so it never runs backwards.
      additionalProperties: false
      required: [event_id, leg, debit, credit, amount, currency, payment_id, operation_id, occurred_at, posted_at]
      properties:
        event_id: { $ref: "#/components/schemas/EventID" }
        leg: { type: integer, minimum: 0, description: Numbers the postings of one event. }
        debit: { type: string, example: "processor:external" }
        credit: { type: string, example: main }
        amount: { $ref: "#/components/schemas/Amount" }
        currency: { $ref: "#/components/schemas/Currency" }
        payment_id: { $ref: "#/components/schemas/PaymentID" }
        operation_id: { $ref: "#/components/schemas/OperationID" }
        processor_reference: { $ref: "#/components/schemas/Reference" }
        occurred_at: { $ref: "#/components/schemas/Time" }
        posted_at: { $ref: "#/components/schemas/Time" }
    Balance:
      type: object
      description: "`balance` is on the account's normal side: debits less credits for `processor:<name>`, and the reverse for `main`."
      additionalProperties: false
      required: [account, currency, debits, credits, balance]
      properties:
        account: { type: string }
        currency: { $ref: "#/components/schemas/Currency" }
        debits: { $ref: "#/components/schemas/Total" }
        credits: { $ref: "#/components/schemas/Total" }
        balance: { $ref: "#/components/schemas/Total" }
      example: { account: main, currency: USD, debits: 300, credits: 1000, balance: 700 }

    EventType:
      type: string
      description: |
        | Type | `data` | Says that |
        |---|---|---|
        | `tenant.created` | TenantData | The tenant exists. It is the first event of its log |
        | `key.created` | KeyData | An API key was issued |
        | `key.revoked` | Empty | An API key was revoked |
        | `payment.created` | PaymentData | An authorization was accepted. A sale on `external` has only `payment.captured` |
        | `payment.authorized` | PaymentData | The amount is capturable |
        | `payment.captured` | PaymentData | Money moved in |
        | `payment.refunded` | PaymentData | Money moved back out |
        | `payment.voided` | PaymentData | The rest was released on request |
        | `payment.expired` | PaymentData | The rest was released at `expires_at` |
        | `operation.refused` | PaymentData | A command was refused, and nothing changed |
      enum: [tenant.created, key.created, key.revoked, payment.created, payment.authorized, payment.captured, payment.refunded,
        payment.voided, payment.expired, operation.refused]
    Event:
      type: object
      description: |
        A structured CloudEvent. The log, this API and NATS all hold the same bytes. In NATS it is in the JetStream
        stream `DAYBOOK`, under the subject `daybook.<tenant>.<type>`, with its `id` as `Nats-Msg-Id`.
      additionalProperties: false
      required: [specversion, version, type, id, source, subject, revision, time, actor, data]
      properties:
        specversion: { type: string, enum: ["1.0"] }
        version: { type: integer, enum: [1], description: The format of `data`. }
        type: { $ref: "#/components/schemas/EventType" }
        id: { $ref: "#/components/schemas/EventID" }
        source: { type: string, pattern: "^ten_[0-9a-f]{32}$", description: The tenant's ID. }
        subject: { type: string, pattern: "^(pay|key|name)_[0-9a-f]{32}$", description: "The payment, API key or tenant name that it is about." }
        revision: { type: integer, minimum: 0, description: Numbers the events of one subject without gaps. }
        time: { $ref: "#/components/schemas/Time" }
        actor: { $ref: "#/components/schemas/Actor" }
        fingerprint: { type: string, pattern: "^[0-9a-f]{32}$", description: "The request's hash, on a command's first event." }
        last: { type: boolean, enum: [true], description: Marks a command's last event. State is whole only after such an event. }
        data:
          oneOf:
            - $ref: "#/components/schemas/PaymentData"
            - $ref: "#/components/schemas/TenantData"
            - $ref: "#/components/schemas/KeyData"
            - { title: Empty, type: object, additionalProperties: false }
      example:
        specversion: "1.0"
        version: 1
        type: payment.captured
        id: 5d1c7e0a-93b4-8f26-a1c0-4e7b9d35f862
        source: ten_91f3a6c20d5e4b7788aa3c1e5f02d946
        subject: pay_5d1c7e0a93b48f26a1c04e7b9d35f862
        revision: 0
        time: "2027-01-31T12:00:00Z"
        actor: admin
        fingerprint: c7a90e3b5f1d2468e0b7a3c95d84f126
        last: true
        data:
          operation: { id: op_5d1c7e0a93b48f26a1c04e7b9d35f862, type: sale, status: succeeded, amount: 1000, currency: USD }
          payment_status: captured
          reference: order-1
          terms: { processor: external, account: main, capture: automatic }
          postings:
            - { debit: "processor:external", credit: main, amount: 1000, currency: USD }
          final: true
    PaymentData:
      type: object
      description: "`payment_status` is the status that the event left, and `reference` is the payment's."
      additionalProperties: false
      required: [operation, payment_status]
      properties:
        operation: { $ref: "#/components/schemas/Progress" }
        payment_status: { $ref: "#/components/schemas/PaymentStatus" }
        reference: { $ref: "#/components/schemas/Reference" }
        terms: { $ref: "#/components/schemas/Terms" }
        postings: { type: array, minItems: 1, items: { $ref: "#/components/schemas/Posting" } }
        final: { type: boolean, description: "On `payment.captured`: whether nothing remains capturable." }
    Terms:
      type: object
      description: What was fixed when the payment was created. It is on the payment's first event, whose operation has its amount.
      additionalProperties: false
      required: [processor, account, capture]
      properties:
        processor: { type: string }
        account: { type: string }
        capture: { $ref: "#/components/schemas/CaptureMode" }
        expires_at: { $ref: "#/components/schemas/Time" }
        description: { $ref: "#/components/schemas/Prose" }
        metadata: { $ref: "#/components/schemas/Metadata" }
    TenantData:
      type: object
      additionalProperties: false
      required: [name]
      properties:
        name: { type: string, pattern: "^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$" }
    KeyData:
      type: object
      additionalProperties: false
      required: [name, role]
      properties:
        name: { $ref: "#/components/schemas/Actor" }
        role: { $ref: "#/components/schemas/Role" }

    PaymentList:
      type: object
      additionalProperties: false
      required: [data, next]
      properties:
        data: { type: array, items: { $ref: "#/components/schemas/Payment" } }
        next: { $ref: "#/components/schemas/Next" }
    OperationList:
      type: object
      additionalProperties: false
      required: [data, next]
      properties:
        data: { type: array, items: { $ref: "#/components/schemas/Operation" } }
        next: { $ref: "#/components/schemas/Next" }
    EntryList:
      type: object
      additionalProperties: false
      required: [data, next]
      properties:
        data: { type: array, items: { $ref: "#/components/schemas/Entry" } }
        next: { $ref: "#/components/schemas/Next" }
    BalanceList:
      type: object
      additionalProperties: false
      required: [data, next]
      properties:
        data: { type: array, items: { $ref: "#/components/schemas/Balance" } }
        next: { $ref: "#/components/schemas/Next" }
    EventList:
      type: object
      additionalProperties: false
      required: [data, next]
      properties:
        data: { type: array, items: { $ref: "#/components/schemas/Event" } }
        next: { $ref: "#/components/schemas/Next" }

    Readiness:
      type: object
      description: How far the log's followers are behind it, in the store's own positions. Zero is up to date.
      additionalProperties: false
      required: [read_model_lag, relay_lag]
      properties:
        read_model_lag: { type: object, additionalProperties: { type: integer, minimum: 0 } }
        relay_lag: { type: integer, minimum: 0, nullable: true, description: Null while events are not reaching NATS. }
      example:
        read_model_lag: { balances: 0, entries: 0, events: 0, keys: 0, operations: 0, payments: 0 }
        relay_lag: 0

    Problem:
      type: object
      description: An RFC 9457 problem. Match on `code`, which is never renamed or reused; `detail` is for people.
      additionalProperties: false
      required: [type, title, status, code, detail]
      properties:
        type: { type: string, pattern: "^urn:daybook:problem:[a-z_]+$" }
        title: { type: string }
        status: { type: integer, minimum: 400, maximum: 599 }
        code: { type: string, description: Each response lists its own. }
        detail: { type: string }
        field: { type: string, description: "The field, parameter or header at fault, such as `metadata.cart`, or else `body` or `query`." }
        operation:
          oneOf:
            - $ref: "#/components/schemas/Operation"
            - title: OperationInProgress
              type: object
              description: On a 409, only the ID if the first request has taken the key and stored nothing yet.
              additionalProperties: false
              required: [id]
              properties:
                id: { $ref: "#/components/schemas/OperationID" }
        payment: { $ref: "#/components/schemas/Payment" }
