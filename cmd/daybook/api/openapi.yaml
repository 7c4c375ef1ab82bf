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
    | 202 | Yes, and **not paid** yet | Yes, after `Retry-After`; or poll `Location` |
    | 402 | Yes, as a failure | Gives the same answer. A new try needs a new key |
    | 422 | Yes, as a refusal | Gives the same answer. A new try needs a new key |
    | 409 | No. The key belongs to another request | Never succeeds |
    | 400, 401, 403, 404, 405, 413 | No. The key stays free | After correcting |
    | 429 | No. The key stays free | Yes, after `Retry-After` |
    | 500, 503, or no answer | Perhaps | Yes. Only that tells you the outcome |

    **Queries** are GETs, and reflect every command acknowledged before they began. A parameter that is
    unknown, repeated or empty is a 400. Filters combine with "and". With `Accept: text/csv` a list is
    streamed whole, whatever its `limit`, with amounts as decimals; a stream that fails is cut off.

    **The log is permanent, so card data must never enter it.** Track data, a metadata key such as `cvv`,
    or a card number in free text is `card_data_rejected`, and is neither echoed nor logged. `reference`
    and `processor_reference` may be any digits.

    **Every answer has an `X-Request-Id`**, which the server's log shows too. It is the request's own if that is
    1 to 64 letters, digits or `_.:=-`, and does not look like a card number.

    Each operation's `x-role` is the least role that may use it: `read`, `write` or `admin`, in rising order.
    Another tenant's object is a 404. Later releases add fields and values, so ignore those you do not know.
servers:
  - url: http://127.0.0.1:8080
security:
  - apiKey: []
tags:
  - name: Commands
  - name: Queries
  - name: Audit
  - name: Processors
  - name: Service

paths:
  /v1/payments:
    post:
      tags: [Commands]
      operationId: createPayment
      summary: Record a sale or an authorization
      x-role: write
      parameters: &keyParameters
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
      responses: &commandResponses
        "201": { $ref: "#/components/responses/Succeeded" }
        "202": { $ref: "#/components/responses/Accepted" }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "402": { $ref: "#/components/responses/Failed" }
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
        - $ref: "#/components/parameters/MetadataFilter"
        - $ref: "#/components/parameters/Currency"
        - $ref: "#/components/parameters/From"
        - $ref: "#/components/parameters/To"
        - $ref: "#/components/parameters/Zone"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Consistency"
      responses:
        "200":
          description: A page of payments. `from` and `to` apply to `created_at`.
          content: { application/json: { schema: { $ref: "#/components/schemas/PaymentList" } }, text/csv: &csv { schema: { type: string } } }
        <<: &listProblems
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
      description: Debits `processor:<name>` and credits the payment's account and splits. A payment may be captured in several parts.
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
        <<: *commandResponses
        "404": { $ref: "#/components/responses/NotFound" }
        "422": { $ref: "#/components/responses/Refused" }

  /v1/payments/{id}/voids:
    post:
      tags: [Commands]
      operationId: voidPayment
      summary: Release what is not captured
      description: Moves no money. It also cancels a payment that awaits the customer. What is captured stays captured and refundable.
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
      description: |
        Debits the payment's account and splits, and credits `processor:<name>`. Until a processor has confirmed it, the amount
        waits in `pending:refunds`. A payment may be refunded in several parts.
      x-role: write
      parameters: *changeParameters
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Refund" }
            example: { amount: 300, reason: Arrived damaged }
      responses: *changeResponses

  /v1/payments/{id}/disputes:
    post:
      tags: [Commands]
      operationId: recordDispute
      summary: Record a dispute on an external processor
      description: Send it again, under a new key, as the dispute moves on. Each movement is booked once for its `id`.
      x-role: write
      parameters: *changeParameters
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/RecordDispute" }
            example: { reference: cb-1, status: open, movements: [{ id: cb-1-out, amount: -700, fee: 1500 }] }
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
          content: { application/json: { schema: { $ref: "#/components/schemas/Payment" } } }
        <<: &getProblems
          <<: *listProblems
          "404": { $ref: "#/components/responses/NotFound" }

  /v1/payments/{id}/events:
    get:
      tags: [Queries]
      operationId: listPaymentEvents
      summary: Get a payment's timeline, oldest first
      description: Includes attempts, observations, refusals and what operators did. It is read from the log itself, so it is always fresh and never waits.
      x-role: read
      parameters:
        - $ref: "#/components/parameters/PaymentID"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Consistency"
      responses:
        "200": { $ref: "#/components/responses/Events" }
        <<: *getProblems

  /v1/accounts:
    post:
      tags: [Commands]
      operationId: openAccount
      summary: Open an account
      description: An account must be open before a command names it, and is never closed. Every tenant has `main`.
      x-role: write
      parameters: *keyParameters
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/OpenAccount" }
            example: { name: "seller:bo", overdraft: { USD: 5000 } }
      responses: &guardedResponses
        <<: *commandResponses
        "422": { $ref: "#/components/responses/Refused" }
    get:
      tags: [Queries]
      operationId: listAccounts
      summary: List the accounts that have been opened, by name
      x-role: read
      parameters:
        - { name: prefix, in: query, description: How the account's name starts., schema: { type: string }, example: "seller:" }
        - { name: type, in: query, schema: { $ref: "#/components/schemas/AccountType" } }
        - { name: frozen, in: query, schema: { type: boolean } }
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Consistency"
      responses:
        "200":
          description: A page of accounts.
          content: { application/json: { schema: { $ref: "#/components/schemas/AccountList" } }, text/csv: *csv }
        <<: *listProblems

  /v1/accounts/{name}:
    get:
      tags: [Queries]
      operationId: getAccount
      summary: Get an account's settings
      x-role: read
      parameters:
        - $ref: "#/components/parameters/AccountName"
        - $ref: "#/components/parameters/Consistency"
      responses:
        "200":
          description: The account.
          content: { application/json: { schema: { $ref: "#/components/schemas/Account" } } }
        <<: *getProblems

  /v1/accounts/{name}/entries:
    get:
      tags: [Queries]
      operationId: getStatement
      summary: Get an account's statement, oldest first
      description: Also for the ledger's own accounts. Balances are on the account's normal side.
      x-role: read
      parameters:
        - $ref: "#/components/parameters/AccountName"
        - $ref: "#/components/parameters/Currency"
        - $ref: "#/components/parameters/From"
        - $ref: "#/components/parameters/To"
        - $ref: "#/components/parameters/Zone"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Consistency"
      responses:
        "200":
          description: A page of the statement. `from` and `to` apply to `posted_at`.
          content: { application/json: { schema: { $ref: "#/components/schemas/Statement" } }, text/csv: *csv }
        <<: *getProblems

  /v1/accounts/{name}/changes:
    post:
      tags: [Commands]
      operationId: changeAccount
      summary: Set an account's overdraft, or freeze or thaw it
      x-role: admin
      parameters:
        - $ref: "#/components/parameters/AccountName"
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/ChangeAccount" }
            example: { frozen: true, reason: Under review }
      responses: *changeResponses

  /v1/transfers:
    post:
      tags: [Commands]
      operationId: createTransfer
      summary: Move money from one account to others
      description: Refused if `from` is frozen, or if its credits less its debits, with its overdraft, do not cover the amount.
      x-role: write
      parameters: *keyParameters
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Transfer" }
            example: { from: main, to: "seller:ann", amount: 100, currency: USD }
      responses: *guardedResponses
    get:
      tags: [Queries]
      operationId: listTransfers
      summary: List transfers, newest first
      x-role: read
      parameters: &debitFilters
        - { name: status, in: query, schema: { $ref: "#/components/schemas/DebitStatus" } }
        - { name: reference, in: query, schema: { type: string } }
        - { name: account, in: query, description: "Matches `from`, `to` or a payout's `account`, but not a split.", schema: { type: string } }
        - $ref: "#/components/parameters/MetadataFilter"
        - $ref: "#/components/parameters/Currency"
        - $ref: "#/components/parameters/From"
        - $ref: "#/components/parameters/To"
        - $ref: "#/components/parameters/Zone"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Consistency"
      responses:
        "200":
          description: A page of transfers. Those that were refused are only operations.
          content: { application/json: { schema: { $ref: "#/components/schemas/DebitList" } }, text/csv: *csv }
        <<: *listProblems

  /v1/transfers/{id}:
    get:
      tags: [Queries]
      operationId: getTransfer
      summary: Get a transfer
      x-role: read
      parameters:
        - { name: id, in: path, required: true, schema: { $ref: "#/components/schemas/TransferID" } }
        - $ref: "#/components/parameters/Consistency"
      responses:
        "200":
          description: The transfer.
          content: { application/json: { schema: { $ref: "#/components/schemas/Debit" } } }
        <<: *getProblems

  /v1/holds:
    post:
      tags: [Commands]
      operationId: createHold
      summary: Set a transfer's money aside
      description: Guarded as a transfer is. The amount waits in `held:<from>` until it is captured, voided or expires.
      x-role: write
      parameters: *keyParameters
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Hold" }
            example: { from: main, to: "seller:ann", amount: 1000, currency: USD }
      responses: *guardedResponses
    get:
      tags: [Queries]
      operationId: listHolds
      summary: List holds, newest first
      x-role: read
      parameters: *debitFilters
      responses:
        "200":
          description: A page of holds. Those that were refused are only operations.
          content: { application/json: { schema: { $ref: "#/components/schemas/DebitList" } }, text/csv: *csv }
        <<: *listProblems

  /v1/holds/{id}:
    get:
      tags: [Queries]
      operationId: getHold
      summary: Get a hold
      x-role: read
      parameters:
        - $ref: "#/components/parameters/HoldID"
        - $ref: "#/components/parameters/Consistency"
      responses:
        "200":
          description: The hold.
          content: { application/json: { schema: { $ref: "#/components/schemas/Debit" } } }
        <<: *getProblems

  /v1/holds/{id}/events:
    get:
      tags: [Queries]
      operationId: listHoldEvents
      summary: Get a hold's timeline, oldest first
      x-role: read
      parameters:
        - $ref: "#/components/parameters/HoldID"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Consistency"
      responses:
        "200": { $ref: "#/components/responses/Events" }
        <<: *getProblems

  /v1/holds/{id}/captures:
    post:
      tags: [Commands]
      operationId: captureHold
      summary: Move some or all of a hold on
      x-role: write
      parameters: &holdParameters
        - $ref: "#/components/parameters/HoldID"
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/CaptureHold" }
            example: { amount: 400, final: true }
      responses: *changeResponses

  /v1/holds/{id}/voids:
    post:
      tags: [Commands]
      operationId: voidHold
      summary: Give back what is not captured
      x-role: write
      parameters: *holdParameters
      requestBody:
        content:
          application/json:
            schema: { $ref: "#/components/schemas/VoidHold" }
            example: {}
      responses: *changeResponses

  /v1/payouts:
    post:
      tags: [Commands]
      operationId: createPayout
      summary: Send an account's money out through a processor
      description: Guarded as a transfer is. Until the processor has confirmed it, the amount waits in `pending:payouts`.
      x-role: write
      parameters: *keyParameters
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Payout" }
            example: { account: main, amount: 100, currency: USD, processor: external }
      responses: *guardedResponses
    get:
      tags: [Queries]
      operationId: listPayouts
      summary: List payouts, newest first
      x-role: read
      parameters: *debitFilters
      responses:
        "200":
          description: A page of payouts. Those that were refused are only operations.
          content: { application/json: { schema: { $ref: "#/components/schemas/DebitList" } }, text/csv: *csv }
        <<: *listProblems

  /v1/payouts/{id}:
    get:
      tags: [Queries]
      operationId: getPayout
      summary: Get a payout
      x-role: read
      parameters:
        - { name: id, in: path, required: true, schema: { $ref: "#/components/schemas/PayoutID" } }
        - $ref: "#/components/parameters/Consistency"
      responses:
        "200":
          description: The payout.
          content: { application/json: { schema: { $ref: "#/components/schemas/Debit" } } }
        <<: *getProblems

  /v1/payouts/{id}/events:
    get:
      tags: [Queries]
      operationId: listPayoutEvents
      summary: Get a payout's timeline, oldest first
      x-role: read
      parameters:
        - { name: id, in: path, required: true, schema: { $ref: "#/components/schemas/PayoutID" } }
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Consistency"
      responses:
        "200": { $ref: "#/components/responses/Events" }
        <<: *getProblems

  /v1/adjustments:
    post:
      tags: [Commands]
      operationId: createAdjustment
      summary: Book postings on your own word
      description: No limit or freeze guards them, and they may name the ledger's own accounts.
      x-role: admin
      parameters: *keyParameters
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Adjust" }
            example:
              postings: [{ debit: "fees:external", credit: "processor:external", amount: 59, currency: USD }]
              reason: The monthly fee
      responses: *commandResponses

  /v1/batch:
    post:
      tags: [Commands]
      operationId: runBatch
      summary: Send up to 1000 commands at once
      description: |
        Each command stands or falls alone, needs its own route's role and counts against the rate limit. Commands whose
        paths name one payment, hold or account run in order, and the rest in any order. The batch itself has no key.
      x-role: write
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Batch" }
            example:
              commands:
                - { idempotency_key: order-2, path: /v1/payments, body: { amount: 1000, currency: USD, processor: external } }
      responses:
        "200":
          description: What each command would have been answered alone, in the same order.
          content: { application/json: { schema: { $ref: "#/components/schemas/BatchAnswer" } } }
        <<: *listProblems
        "403": { $ref: "#/components/responses/Forbidden" }
        "413": { $ref: "#/components/responses/TooLarge" }

  /v1/operations:
    get:
      tags: [Queries]
      operationId: listOperations
      summary: List operations, newest first
      x-role: read
      parameters:
        - { name: status, in: query, schema: { $ref: "#/components/schemas/OperationStatus" } }
        - { name: type, in: query, schema: { $ref: "#/components/schemas/OperationType" } }
        - name: settled
          in: query
          description: Among sales, captures, refunds and payouts, those that a settlement file has shown, or those that succeeded and that none has.
          schema: { type: boolean }
        - { name: needs_operator, in: query, description: "`true` is the operator's queue.", schema: { type: boolean } }
        - $ref: "#/components/parameters/PaymentFilter"
        - $ref: "#/components/parameters/DebitFilter"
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
          content: { application/json: { schema: { $ref: "#/components/schemas/OperationList" } }, text/csv: *csv }
        <<: *listProblems

  /v1/operations/{id}:
    get:
      tags: [Queries]
      operationId: getOperation
      summary: Get an operation
      x-role: read
      parameters:
        - $ref: "#/components/parameters/OperationID"
        - $ref: "#/components/parameters/Consistency"
      responses:
        "200":
          description: The operation.
          content: { application/json: { schema: { $ref: "#/components/schemas/Operation" } } }
        <<: *getProblems

  /v1/operations/{id}/resolutions:
    post:
      tags: [Commands]
      operationId: resolveOperation
      summary: Settle an open operation on your own word
      description: |
        The processor is asked first, and its answer outranks yours. It is asked afterwards too, and a contrary fact
        becomes a discrepancy. While an attempt may still be sent, the answer is `operation_in_progress`.
      x-role: admin
      parameters: &operationParameters
        - $ref: "#/components/parameters/OperationID"
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Resolve" }
            example: { outcome: failed, reason: The bank has no trace of it }
      responses: *changeResponses

  /v1/operations/{id}/observations:
    post:
      tags: [Commands]
      operationId: observeOperation
      summary: Ask the processor about an operation again, now
      description: Sends nothing that can move money. `target` is the operation as the processor's answer left it.
      x-role: admin
      parameters: *operationParameters
      requestBody:
        content: { application/json: { schema: { $ref: "#/components/schemas/Observe" } } }
      responses: *changeResponses

  /v1/operations/{id}/reversals:
    post:
      tags: [Commands]
      operationId: reverseOperation
      summary: Record that a refund or payout on an external processor has come back
      x-role: write
      parameters: *operationParameters
      requestBody:
        content: { application/json: { schema: { $ref: "#/components/schemas/Reverse" } } }
      responses: *changeResponses

  /v1/disputes:
    get:
      tags: [Queries]
      operationId: listDisputes
      summary: List disputes, newest first
      x-role: read
      parameters:
        - { name: status, in: query, schema: { $ref: "#/components/schemas/DisputeStatus" } }
        - $ref: "#/components/parameters/PaymentFilter"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Consistency"
      responses:
        "200":
          description: A page of disputes, inquiries included.
          content: { application/json: { schema: { $ref: "#/components/schemas/DisputeList" } }, text/csv: *csv }
        <<: *listProblems

  /v1/disputes/{id}:
    get:
      tags: [Queries]
      operationId: getDispute
      summary: Get a dispute
      x-role: read
      parameters:
        - { name: id, in: path, required: true, schema: { $ref: "#/components/schemas/DisputeID" } }
        - $ref: "#/components/parameters/Consistency"
      responses:
        "200":
          description: The dispute.
          content: { application/json: { schema: { $ref: "#/components/schemas/Dispute" } } }
        <<: *getProblems

  /v1/discrepancies:
    get:
      tags: [Queries]
      operationId: listDiscrepancies
      summary: List discrepancies, newest first
      x-role: read
      parameters:
        - { name: kind, in: query, schema: { $ref: "#/components/schemas/DiscrepancyKind" } }
        - { name: status, in: query, schema: { type: string, enum: [open, resolved] } }
        - { name: processor, in: query, schema: { type: string } }
        - $ref: "#/components/parameters/PaymentFilter"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Consistency"
      responses:
        "200":
          description: A page of discrepancies.
          content: { application/json: { schema: { $ref: "#/components/schemas/DiscrepancyList" } }, text/csv: *csv }
        <<: *listProblems

  /v1/discrepancies/{id}:
    get:
      tags: [Queries]
      operationId: getDiscrepancy
      summary: Get a discrepancy
      x-role: read
      parameters:
        - { name: id, in: path, required: true, schema: { $ref: "#/components/schemas/DiscrepancyID" } }
        - $ref: "#/components/parameters/Consistency"
      responses:
        "200":
          description: The discrepancy.
          content: { application/json: { schema: { $ref: "#/components/schemas/Discrepancy" } } }
        <<: *getProblems

  /v1/discrepancies/{id}/resolutions:
    post:
      tags: [Commands]
      operationId: resolveDiscrepancy
      summary: Close a discrepancy, with any postings that put it right
      description: A discrepancy is closed once. A second resolution is refused with `invalid_state`, and books nothing.
      x-role: admin
      parameters:
        - { name: id, in: path, required: true, schema: { $ref: "#/components/schemas/DiscrepancyID" } }
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/ResolveDiscrepancy" }
            example: { reason: A sale made at the till, postings: [{ debit: "processor:external", credit: main, amount: 250, currency: USD }] }
      responses: *changeResponses

  /v1/settlements:
    post:
      tags: [Commands]
      operationId: importSettlement
      summary: Import a processor's settlement file
      description: |
        The body is the file, of up to 512 MiB, and all of it is checked before anything is stored. Each line is its own
        idempotency key, so after any failure send the file again. A node runs two imports at a time,
        and a file that has waited 15 s for another of its processor is refused with 429.
      x-role: write
      parameters:
        - { name: processor, in: query, required: true, schema: { type: string }, example: external }
        - { name: dry_run, in: query, description: "`true` stores nothing.", schema: { type: boolean } }
        - { name: decimal, in: query, description: "The decimal mark, if the file does not show it.", schema: { type: string, enum: [point, comma] } }
        - { name: dates, in: query, description: "The order of dates, if the file does not show it.", schema: { type: string, enum: [dmy, mdy] } }
        - { name: tz, in: query, description: The zone of times that name none., schema: { type: string, default: UTC } }
      requestBody:
        required: true
        content:
          text/csv:
            schema: { type: string }
            example: |
              id,type,date,reference,currency,gross,fee,batch
              txn_1,fee,2027-01-31,,USD,-3.00,,po_1
      responses:
        "200":
          description: |
            What became of the lines. With `Accept: application/x-ndjson`, a line of JSON with `done` and `lines` for
            each step, of which the last also has `summary` or `problem`.
          content:
            application/json: { schema: { $ref: "#/components/schemas/SettlementSummary" } }
            application/x-ndjson: { schema: { type: string } }
        <<: *listProblems
        "403": { $ref: "#/components/responses/Forbidden" }
        "413": { $ref: "#/components/responses/TooLarge" }
    get:
      tags: [Queries]
      operationId: listSettlements
      summary: List bank payouts, newest first
      x-role: read
      parameters:
        - { name: processor, in: query, schema: { type: string } }
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Consistency"
      responses:
        "200":
          description: A page of bank payouts.
          content: { application/json: { schema: { $ref: "#/components/schemas/SettlementList" } }, text/csv: *csv }
        <<: *listProblems

  /v1/settlements/lines:
    get:
      tags: [Queries]
      operationId: listSettlementLines
      summary: List imported lines, newest first
      x-role: read
      parameters:
        - { name: processor, in: query, schema: { type: string } }
        - { name: batch, in: query, description: The lines of one bank payout., schema: { type: string } }
        - { name: kind, in: query, schema: { $ref: "#/components/schemas/LineKind" } }
        - { name: result, in: query, schema: { $ref: "#/components/schemas/LineResult" } }
        - { name: settles, in: query, schema: { $ref: "#/components/schemas/OperationID" } }
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Consistency"
      responses:
        "200":
          description: A page of lines.
          content: { application/json: { schema: { $ref: "#/components/schemas/LineList" } }, text/csv: *csv }
        <<: *listProblems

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
        - $ref: "#/components/parameters/AsOf"
        - $ref: "#/components/parameters/Zone"
        - $ref: "#/components/parameters/Currency"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Consistency"
      responses:
        "200":
          description: A page of balances. An account has a row only for a currency in which it has postings.
          content: { application/json: { schema: { $ref: "#/components/schemas/BalanceList" } }, text/csv: *csv }
        <<: *listProblems

  /v1/entries:
    get:
      tags: [Queries]
      operationId: listEntries
      summary: List the journal, oldest first
      x-role: read
      parameters: &entryFilters
        - { name: account, in: query, description: The account on either side., schema: { type: string }, example: main }
        - { name: operation_id, in: query, schema: { $ref: "#/components/schemas/OperationID" } }
        - $ref: "#/components/parameters/PaymentFilter"
        - $ref: "#/components/parameters/DebitFilter"
        - $ref: "#/components/parameters/Currency"
        - $ref: "#/components/parameters/From"
        - $ref: "#/components/parameters/To"
        - $ref: "#/components/parameters/Zone"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Consistency"
      responses:
        "200":
          description: A page of entries. `from` and `to` apply to `posted_at`.
          content: { application/json: { schema: { $ref: "#/components/schemas/EntryList" } }, text/csv: *csv }
        <<: *listProblems

  /v1/reports/trial-balance:
    get:
      tags: [Queries]
      operationId: getTrialBalance
      summary: Total all accounts, by currency
      x-role: read
      parameters:
        - $ref: "#/components/parameters/Currency"
        - $ref: "#/components/parameters/AsOf"
        - $ref: "#/components/parameters/Zone"
        - $ref: "#/components/parameters/Basis"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Consistency"
      responses:
        "200":
          description: A page of totals.
          content: { application/json: { schema: { $ref: "#/components/schemas/TrialTotalsList" } }, text/csv: *csv }
        <<: *listProblems

  /v1/reports/daily:
    get:
      tags: [Queries]
      operationId: listDays
      summary: List what was captured, refunded, disputed and charged, by day and currency
      description: Days are those of `tz`, or else of UTC. A time in `from` or `to` must be on the quarter hour.
      x-role: read
      parameters:
        - $ref: "#/components/parameters/Currency"
        - $ref: "#/components/parameters/From"
        - $ref: "#/components/parameters/To"
        - $ref: "#/components/parameters/Zone"
        - $ref: "#/components/parameters/Basis"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Consistency"
      responses:
        "200":
          description: A page of the days that had activity, oldest first.
          content: { application/json: { schema: { $ref: "#/components/schemas/DailyTotalsList" } }, text/csv: *csv }
        <<: *listProblems

  /v1/reports/journal:
    get:
      tags: [Queries]
      operationId: exportJournal
      summary: Export the journal in hledger's format
      description: Streamed whole, like CSV. Dates are those of `tz`, or else of UTC.
      x-role: read
      parameters: *entryFilters
      responses:
        "200":
          description: A transaction for each entry.
          content: { text/plain: { schema: { type: string } } }
        <<: *listProblems

  /v1/search:
    get:
      tags: [Queries]
      operationId: search
      summary: Find whatever has an ID, key, reference or name
      x-role: read
      parameters:
        - { name: q, in: query, required: true, description: The whole text. Parts are not matched., schema: { type: string }, example: order-1 }
        - $ref: "#/components/parameters/Consistency"
      responses:
        "200":
          description: One page, with up to 100 hits or 200 KiB for each way of matching.
          content: { application/json: { schema: { $ref: "#/components/schemas/HitList" } }, text/csv: *csv }
        <<: *listProblems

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
        <<: *listProblems

  /v1/webhook-endpoints:
    post:
      tags: [Commands]
      operationId: createEndpoint
      summary: Add a webhook endpoint
      description: It gets the events after the one that creates it. Only this command and its repeats show the `secret`.
      x-role: admin
      parameters: *keyParameters
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/CreateEndpoint" }
            example: { url: "https://shop.example/hooks", types: [payment.captured] }
      responses: *guardedResponses
    get:
      tags: [Queries]
      operationId: listEndpoints
      summary: List webhook endpoints, newest first
      description: Deleted ones are left out unless `status` asks for them.
      x-role: read
      parameters:
        - { name: status, in: query, schema: { $ref: "#/components/schemas/EndpointStatus" } }
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Consistency"
      responses:
        "200":
          description: A page of endpoints.
          content: { application/json: { schema: { $ref: "#/components/schemas/EndpointList" } }, text/csv: *csv }
        <<: *listProblems

  /v1/webhook-endpoints/{id}:
    get:
      tags: [Queries]
      operationId: getEndpoint
      summary: Get a webhook endpoint
      x-role: read
      parameters:
        - $ref: "#/components/parameters/EndpointID"
        - $ref: "#/components/parameters/Consistency"
      responses:
        "200":
          description: The endpoint.
          content: { application/json: { schema: { $ref: "#/components/schemas/Endpoint" } } }
        <<: *getProblems

  /v1/webhook-endpoints/{id}/changes:
    post:
      tags: [Commands]
      operationId: changeEndpoint
      summary: Set an endpoint's URL or types, or disable or enable it
      description: Pending deliveries go to the new URL. While it is disabled they wait, and no new ones are made.
      x-role: admin
      parameters:
        - $ref: "#/components/parameters/EndpointID"
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/ChangeEndpoint" }
            example: { disabled: true }
      responses: *changeResponses

  /v1/webhook-endpoints/{id}/rotations:
    post:
      tags: [Commands]
      operationId: rotateSecret
      summary: Give an endpoint a new secret
      description: Only this command and its repeats show the `secret`. Any earlier overlap ends at once.
      x-role: admin
      parameters:
        - $ref: "#/components/parameters/EndpointID"
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        content:
          application/json:
            schema: { $ref: "#/components/schemas/RotateSecret" }
            example: { overlap_seconds: 3600 }
      responses: *changeResponses

  /v1/webhook-endpoints/{id}/deletions:
    post:
      tags: [Commands]
      operationId: deleteEndpoint
      summary: Delete an endpoint
      description: Its URL and secrets are erased, and its pending deliveries are canceled.
      x-role: admin
      parameters:
        - $ref: "#/components/parameters/EndpointID"
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        content:
          application/json:
            schema: { $ref: "#/components/schemas/DeleteEndpoint" }
            example: {}
      responses: *changeResponses

  /v1/webhook-endpoints/{id}/replays:
    post:
      tags: [Commands]
      operationId: replayFailures
      summary: Send an endpoint's failed deliveries again
      description: It covers the events from `from` up to, but without, `to`.
      x-role: admin
      parameters:
        - $ref: "#/components/parameters/EndpointID"
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/ReplayFailures" }
            example: { from: "2027-01-30T00:00:00Z", to: "2027-01-31T00:00:00Z", reason: Our outage }
      responses: *changeResponses

  /v1/webhook-deliveries:
    get:
      tags: [Queries]
      operationId: listDeliveries
      summary: List webhook deliveries, those of the newest event first
      description: A delivery appears shortly after its event, and this query does not wait for it. `from` and `to` apply to the event's time.
      x-role: read
      parameters:
        - { name: endpoint_id, in: query, schema: { $ref: "#/components/schemas/EndpointID" } }
        - { name: event_id, in: query, schema: { $ref: "#/components/schemas/EventID" } }
        - { name: status, in: query, schema: { $ref: "#/components/schemas/DeliveryStatus" } }
        - $ref: "#/components/parameters/From"
        - $ref: "#/components/parameters/To"
        - $ref: "#/components/parameters/Zone"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Consistency"
      responses:
        "200":
          description: A page of deliveries.
          content: { application/json: { schema: { $ref: "#/components/schemas/DeliveryList" } }, text/csv: *csv }
        <<: *listProblems

  /v1/webhook-deliveries/{id}:
    get:
      tags: [Queries]
      operationId: getDelivery
      summary: Get a webhook delivery
      x-role: read
      parameters:
        - $ref: "#/components/parameters/DeliveryID"
        - $ref: "#/components/parameters/Consistency"
      responses:
        "200":
          description: The delivery.
          content: { application/json: { schema: { $ref: "#/components/schemas/Delivery" } } }
        <<: *getProblems

  /v1/webhook-deliveries/{id}/replays:
    post:
      tags: [Commands]
      operationId: replayDelivery
      summary: Send one delivery again
      description: It starts its schedule anew, whatever its status.
      x-role: admin
      parameters:
        - $ref: "#/components/parameters/DeliveryID"
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/ReplayDelivery" }
            example: { reason: A ticket }
      responses: *changeResponses

  /v1/processors/{tenant}/{name}/webhook:
    post:
      tags: [Processors]
      operationId: receiveWebhook
      summary: Take a processor's webhook
      description: |
        Its signature stands for an API key: Standard Webhooks for the kind `http`, and Stripe's own for `stripe`.
        A webhook is only a reason to ask the processor, so neither order nor repeats matter.
      security: []
      parameters:
        - { name: tenant, in: path, required: true, schema: { type: string } }
        - { name: name, in: path, required: true, description: The processor's name., schema: { type: string } }
      requestBody:
        required: true
        content:
          application/json:
            schema: { type: object }
            example: { operation_id: op_5d1c7e0a93b48f26a1c04e7b9d35f862 }
      responses:
        "204": { description: "It is stored, was stored before, or is about nothing of Daybook's." }
        "400": { $ref: "#/components/responses/BadRequest" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "500": { $ref: "#/components/responses/InternalError" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/audit/checkpoint:
    get:
      tags: [Audit]
      operationId: getCheckpoint
      summary: Get a signed checkpoint of the tenant's whole history
      description: Keep it outside the server. Only against such a copy does a rewritten history show.
      x-role: read
      responses:
        "200":
          description: A C2SP checkpoint, which is the origin, the number of events, the root, an empty line and the signature.
          content: { text/plain: { schema: { type: string } } }
        <<: &auditProblems
          <<: *listProblems
          "409": { $ref: "#/components/responses/HistoryChanged" }

  /v1/audit/key:
    get:
      tags: [Audit]
      operationId: getVerifierKey
      summary: Get the public key of the tenant's checkpoints
      x-role: read
      responses:
        "200":
          description: One line, in the form of a signed note's verifier key.
          content: { text/plain: { schema: { type: string } } }
        <<: *listProblems

  /v1/audit/proofs/inclusion:
    get:
      tags: [Audit]
      operationId: proveInclusion
      summary: Prove that the history holds an event
      x-role: read
      parameters:
        - { name: event, in: query, required: true, schema: { $ref: "#/components/schemas/EventID" } }
        - &treeSize { name: size, in: query, description: The size of a checkpoint that you hold. The default is a new one., schema: { type: integer, minimum: 1 } }
      responses:
        "200": { $ref: "#/components/responses/Proof" }
        "404": { $ref: "#/components/responses/NotFound" }
        <<: *auditProblems

  /v1/audit/proofs/consistency:
    get:
      tags: [Audit]
      operationId: proveConsistency
      summary: Prove that an earlier checkpoint's events are the start of a later one's
      x-role: read
      parameters:
        - { name: from, in: query, required: true, description: The earlier checkpoint's size., schema: { type: integer, minimum: 1 }, example: 1 }
        - *treeSize
      responses:
        "200": { $ref: "#/components/responses/Proof" }
        <<: *auditProblems

  /v1/audit/export:
    get:
      tags: [Audit]
      operationId: exportHistory
      summary: Stream the tenant's whole history
      x-role: read
      responses:
        "200":
          description: |
            JSON Lines: `{"index", "hash", "event"}` for each event, and then `{"checkpoint", "verifier_key"}`.
            A stream without that last line was cut.
          headers:
            Daybook-Event-Count: { description: The number of events that follow., schema: { type: integer } }
          content: { application/jsonl: {} }
        <<: *auditProblems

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
    head:
      tags: [Service]
      operationId: probeHealth
      summary: The same, without the body
      security: []
      responses:
        "200": { description: It is. }

  /readyz:
    get:
      tags: [Service]
      operationId: getReadiness
      summary: Ask whether the node can take requests
      security: []
      responses:
        "200":
          description: The log and the database answer. Neither lag nor an outage of NATS makes a node unready.
          content: { application/json: { schema: { $ref: "#/components/schemas/Readiness" } } }
        "503": { $ref: "#/components/responses/Unavailable" }
    head:
      tags: [Service]
      operationId: probeReadiness
      summary: The same, without the body
      security: []
      responses:
        "200": { description: It can. }
        "503": { description: It cannot., headers: { Retry-After: { $ref: "#/components/headers/RetryAfter" } } }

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
    head:
      tags: [Service]
      operationId: probeSpecification
      summary: The same, without the body
      security: []
      responses:
        "200": { description: It is there. }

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
    PaymentID: { name: id, in: path, required: true, schema: { $ref: "#/components/schemas/PaymentID" } }
    OperationID: { name: id, in: path, required: true, schema: { $ref: "#/components/schemas/OperationID" } }
    EndpointID: { name: id, in: path, required: true, schema: { $ref: "#/components/schemas/EndpointID" } }
    DeliveryID: { name: id, in: path, required: true, schema: { $ref: "#/components/schemas/DeliveryID" } }
    PaymentFilter: { name: payment_id, in: query, schema: { $ref: "#/components/schemas/PaymentID" } }
    DebitFilter: { name: debit_id, in: query, schema: { $ref: "#/components/schemas/DebitID" } }
    HoldID: { name: id, in: path, required: true, schema: { $ref: "#/components/schemas/HoldID" } }
    AccountName: { name: name, in: path, required: true, schema: { $ref: "#/components/schemas/AccountName" } }
    MetadataFilter:
      name: metadata
      in: query
      style: deepObject
      description: "`metadata[cart]=81` selects what has that key and value. The value may be empty."
      schema: { $ref: "#/components/schemas/Metadata" }
    Currency:
      name: currency
      in: query
      description: An ISO 4217 code, in any case.
      schema: { type: string, pattern: "^[A-Za-z]{3}$" }
    From:
      name: from
      in: query
      description: The earliest time or date to include. Write a `+` as `%2B`.
      schema: { $ref: "#/components/schemas/Moment" }
    To:
      name: to
      in: query
      description: The earliest time to leave out, or the last date to include.
      schema: { $ref: "#/components/schemas/Moment" }
    AsOf:
      name: as_of
      in: query
      description: The last time or date whose entries count.
      schema: { $ref: "#/components/schemas/Moment" }
    Zone:
      name: tz
      in: query
      description: The IANA name of the time zone that dates are in.
      schema: { type: string }
      example: Europe/Berlin
    Basis:
      name: basis
      in: query
      description: "`effective` dates an entry by its `effective_at`, if it has one."
      schema: { type: string, enum: [posted, effective], default: posted }
    Limit:
      name: limit
      in: query
      description: |
        The most items on a page. A page of large items ends early, with the one that brings its stored size to 200 KiB,
        or to 2 KiB times `limit` if that is more. Only a `next` of null marks the end of a list.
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
    Location:
      description: The operation's path.
      required: true
      schema: { type: string, pattern: "^/v1/operations/op_[0-9a-f]{32}$" }
    Replayed:
      description: Present if an earlier request stored the operation.
      schema: { type: boolean, enum: [true] }
    RetryAfter:
      description: Seconds to wait before sending the request again.
      required: true
      schema: { type: integer, minimum: 1 }

  responses:
    Succeeded:
      description: The operation succeeded and is on disk. A repeat shows the same operation, with its payment, hold or payout as it is now.
      headers:
        Location: { $ref: "#/components/headers/Location" }
        Idempotent-Replayed: { $ref: "#/components/headers/Replayed" }
      content: { application/json: { schema: { $ref: "#/components/schemas/Result" } } }
    Accepted:
      description: The operation is on disk and its amount is reserved, but it is **not paid**. It was not final within about 2 s.
      headers:
        Location: { $ref: "#/components/headers/Location" }
        Retry-After: { $ref: "#/components/headers/RetryAfter" }
        Idempotent-Replayed: { $ref: "#/components/headers/Replayed" }
      content: { application/json: { schema: { $ref: "#/components/schemas/Result" } } }
    Events:
      description: A page of events.
      content:
        text/csv: *csv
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
        | `invalid_signature` | A webhook is not signed with its processor's secret, is too old, or names no processor |
      content:
        application/problem+json:
          schema:
            allOf:
              - $ref: "#/components/schemas/Problem"
              - properties: { code: { enum: [invalid_request, card_data_rejected, idempotency_key_required, invalid_signature] } }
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
    Failed:
      description: |
        The operation has ended without moving money. That stays this key's answer; a new try needs a new key.

        | Code | When |
        |---|---|
        | `declined` | The processor would not authorize the payment |
        | `failed` | A capture, void, refund or payout failed, or the payment was cancelled while it awaited the customer |
        | `reversed` | A refund or payout had succeeded, and its money has come back |
      headers:
        Idempotent-Replayed: { $ref: "#/components/headers/Replayed" }
      content:
        application/problem+json:
          schema:
            allOf:
              - $ref: "#/components/schemas/Problem"
              - required: [operation]
                properties: { code: { enum: [declined, failed, reversed] } }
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
    HistoryChanged:
      description: "`history_changed`: the log no longer holds what the tenant's key has signed, so that key signs nothing more."
      content:
        application/problem+json:
          schema:
            allOf:
              - $ref: "#/components/schemas/Problem"
              - properties: { code: { enum: [history_changed] } }
    Proof:
      description: An RFC 6962 proof.
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            required: [size, hashes]
            properties:
              index: { type: integer, minimum: 0, description: "Of an inclusion proof: the event's place, from 0." }
              from: { type: integer, minimum: 1, description: "Of a consistency proof: the earlier size." }
              size: { type: integer, minimum: 1 }
              hashes: { type: array, items: { type: string, format: byte } }
              checkpoint: { type: string, description: "The signed checkpoint of this size, unless `size` was given." }
    TooLarge:
      description: "`body_too_large`: the body is over 64 KiB, a webhook's over 256 KiB, or a batch's over 8 MiB. Nothing is stored; retry with a shorter one."
      content:
        application/problem+json:
          schema:
            allOf:
              - $ref: "#/components/schemas/Problem"
              - properties: { code: { enum: [body_too_large] } }
    Refused:
      description: |
        The ledger's state forbids the command. The refusal is stored, and stays this key's answer whatever
        happens later. A new try needs a new key.
      headers:
        Idempotent-Replayed: { $ref: "#/components/headers/Replayed" }
      content:
        application/problem+json:
          schema:
            allOf:
              - $ref: "#/components/schemas/Problem"
              - required: [operation]
                properties: { code: { $ref: "#/components/schemas/RefusalCode" } }
    TooMany:
      description: |
        Nothing is stored and the key stays free.

        | Code | When | Retry |
        |---|---|---|
        | `rate_limited` | The tenant's commands, or its queries, are over `--rate-limit` on this node (by default 50000 a second) | Yes |
        | `too_many_refusals` | The command would be refused, and the payment or hold has 1000 refusals already | Helps only once the payment's state allows it |
        | `operation_in_progress` | The answer depends on an operation that is still open | Yes |
      headers:
        Retry-After: { $ref: "#/components/headers/RetryAfter" }
      content:
        application/problem+json:
          schema:
            allOf:
              - $ref: "#/components/schemas/Problem"
              - properties: { code: { enum: [rate_limited, too_many_refusals, operation_in_progress] } }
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
        | `unavailable` | A store did not answer, a read model is too far behind, or the request needs a processor and the node has `--no-dispatch` |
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
    TransferID: { type: string, pattern: "^trf_[0-9a-f]{32}$" }
    HoldID: { type: string, pattern: "^hld_[0-9a-f]{32}$" }
    PayoutID: { type: string, pattern: "^pot_[0-9a-f]{32}$" }
    DebitID: { type: string, pattern: "^(trf|hld|pot)_[0-9a-f]{32}$", description: "A transfer's, a hold's or a payout's ID." }
    AttemptID: { type: string, pattern: "^att_[0-9a-f]{32}$" }
    DisputeID: { type: string, pattern: "^dsp_[0-9a-f]{32}$" }
    DiscrepancyID: { type: string, pattern: "^dcy_[0-9a-f]{32}$" }
    EventID: { type: string, pattern: "^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$", example: 5d1c7e0a-93b4-8f26-a1c0-4e7b9d35f862 }
    Time: { type: string, format: date-time, description: "RFC 3339. Answers are in UTC, to the microsecond.", example: "2027-01-31T12:00:00Z" }
    Moment: { type: string, description: "An RFC 3339 time, or a date together with `tz`.", example: "2027-01-31" }
    Amount: { type: integer, format: int64, minimum: 1, maximum: 999999999999999, description: ISO 4217 minor units., example: 1000 }
    Part: { type: integer, format: int64, minimum: 0, maximum: 999999999999999, description: "Minor units, perhaps none." }
    Signed: { type: integer, format: int64, description: "Minor units, of either sign." }
    Total: { type: number, description: "A whole number of minor units. It can outgrow 64 bits, so do not read it as a float." }
    Currency: { type: string, pattern: "^[A-Z]{3}$", example: USD }
    CurrencyInput: { type: string, pattern: "^[A-Za-z]{3}$", description: "The ISO 4217 code of a currency in use, in any case." }
    AccountName:
      type: string
      pattern: "^[A-Za-z0-9_.:-]+$"
      maxLength: 255
      description: The prefixes `processor:`, `bank:`, `fees:`, `fx:`, `pending:` and `held:` are the ledger's own.
    Actor: { type: string, description: "An API key's name, `cli:<user>` for an administrative command, `processor:<name>` for a webhook, or `system`.", example: admin }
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
        currency: { $ref: "#/components/schemas/CurrencyInput" }
        processor: { type: string, description: "Every tenant has `external`, which records money that moved elsewhere and succeeds at once." }
        capture: { $ref: "#/components/schemas/CaptureMode" }
        account: { type: string, default: main, description: The account that captures credit. }
        splits: { $ref: "#/components/schemas/Splits" }
        payment_method: { type: string, maxLength: 255, description: A processor's token. It never enters the log. }
        customer: { type: string, maxLength: 255, description: Only for Stripe. The customer that owns the payment method. }
        return_url: { type: string, maxLength: 1000, description: Only for Stripe. Where the customer returns after a redirect. }
        reference: { $ref: "#/components/schemas/Reference" }
        processor_reference: { $ref: "#/components/schemas/Reference" }
        description: { $ref: "#/components/schemas/Prose" }
        metadata: { $ref: "#/components/schemas/Metadata" }
        expires_at:
          type: string
          format: date-time
          description: |
            When an authorization ends: by default in 7 days, and always in the future. From then on captures are
            refused. Daybook looks for such payments four times a second, and voids the rest with `payment.expired`.
    Capture:
      type: object
      additionalProperties: false
      required: [amount]
      properties:
        amount: { $ref: "#/components/schemas/Amount" }
        final: { type: boolean, default: false, description: Release whatever this capture leaves. }
        splits: { $ref: "#/components/schemas/Splits" }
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
        splits: { $ref: "#/components/schemas/Splits" }
        processor_reference: { $ref: "#/components/schemas/Reference" }
    RecordDispute:
      type: object
      additionalProperties: false
      required: [reference, status]
      properties:
        reference: { type: string, maxLength: 255, description: The processor's ID for the dispute. }
        status: { $ref: "#/components/schemas/DisputeStatus" }
        currency: { type: string, pattern: "^[A-Za-z]{3}$", description: "That of the movements: by default the payment's." }
        movements: { $ref: "#/components/schemas/Movements" }
    Resolve:
      type: object
      additionalProperties: false
      required: [outcome, reason]
      properties:
        outcome: { type: string, enum: [succeeded, failed] }
        reason: { $ref: "#/components/schemas/Prose" }
        processor_reference: { $ref: "#/components/schemas/Reference" }
    Observe:
      type: object
      additionalProperties: false
      properties:
        reason: { $ref: "#/components/schemas/Prose" }
    Reverse:
      type: object
      additionalProperties: false
      properties:
        reason: { $ref: "#/components/schemas/Prose" }
        processor_reference: { $ref: "#/components/schemas/Reference" }
    OpenAccount:
      type: object
      additionalProperties: false
      required: [name]
      properties:
        name: { $ref: "#/components/schemas/AccountName" }
        type: { $ref: "#/components/schemas/AccountType" }
        overdraft: { $ref: "#/components/schemas/Overdraft" }
        metadata: { $ref: "#/components/schemas/Metadata" }
    ChangeAccount:
      type: object
      description: Give `overdraft`, `frozen` or both. An overdraft replaces the limits of every currency.
      additionalProperties: false
      properties:
        overdraft: { $ref: "#/components/schemas/Overdraft" }
        frozen: { type: boolean }
        reason: { $ref: "#/components/schemas/Prose" }
    Transfer:
      type: object
      additionalProperties: false
      required: [from, to, amount, currency]
      properties: &transfer
        from: { $ref: "#/components/schemas/AccountName" }
        to: { $ref: "#/components/schemas/AccountName" }
        amount: { $ref: "#/components/schemas/Amount" }
        currency: { $ref: "#/components/schemas/CurrencyInput" }
        splits: { $ref: "#/components/schemas/Splits" }
        reference: { $ref: "#/components/schemas/Reference" }
        metadata: { $ref: "#/components/schemas/Metadata" }
    Hold:
      type: object
      additionalProperties: false
      required: [from, to, amount, currency]
      properties:
        <<: *transfer
        expires_at: { type: string, format: date-time, description: "When the rest goes back: by default in 7 days, and always in the future." }
    CaptureHold:
      type: object
      additionalProperties: false
      required: [amount]
      properties:
        amount: { $ref: "#/components/schemas/Amount" }
        final: { type: boolean, default: false, description: Release whatever this capture leaves. }
        splits: { $ref: "#/components/schemas/Splits" }
    VoidHold: { type: object, additionalProperties: false }
    Payout:
      type: object
      additionalProperties: false
      required: [account, amount, currency, processor]
      properties:
        account: { $ref: "#/components/schemas/AccountName" }
        amount: { $ref: "#/components/schemas/Amount" }
        currency: { $ref: "#/components/schemas/CurrencyInput" }
        processor: { type: string }
        destination: { type: string, maxLength: 255, description: The processor's ID for the recipient. Optional only on `external`. }
        processor_reference: { $ref: "#/components/schemas/Reference" }
        reference: { $ref: "#/components/schemas/Reference" }
        metadata: { $ref: "#/components/schemas/Metadata" }
    Adjust:
      type: object
      description: "`effective_at` is when the postings count from, and `corrects` the operation that was wrong."
      additionalProperties: false
      required: [postings, reason]
      properties:
        postings: { type: array, minItems: 1, maxItems: 100, items: { $ref: "#/components/schemas/Posting" } }
        reason: { $ref: "#/components/schemas/Prose" }
        effective_at: { $ref: "#/components/schemas/Time" }
        corrects: { $ref: "#/components/schemas/OperationID" }
    Batch:
      type: object
      additionalProperties: false
      required: [commands]
      properties:
        commands:
          type: array
          minItems: 1
          maxItems: 1000
          items:
            type: object
            additionalProperties: false
            required: [idempotency_key, path]
            properties:
              idempotency_key: { type: string, description: "The same key as in the header, without quotes." }
              path: { type: string, description: That of any other command. }
              body: { type: object, nullable: true }
    BatchAnswer:
      type: object
      additionalProperties: false
      required: [results, failed, pending]
      properties:
        results:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [status, body]
            properties:
              status: { type: integer, description: "After a 202, 429, 500 or 503, send the command again with the same key." }
              replayed: { type: boolean, enum: [true], description: Stands for the header `Idempotent-Replayed`. }
              body: { oneOf: [{ $ref: "#/components/schemas/Result" }, { $ref: "#/components/schemas/Problem" }] }
        failed: { type: integer, minimum: 0, description: The results that are neither 201 nor 202. }
        pending: { type: integer, minimum: 0, description: The results that are 202. }
    Result:
      type: object
      description: "`target` is the operation that this one resolves, observes or reverses."
      additionalProperties: false
      required: [operation]
      properties:
        operation: { $ref: "#/components/schemas/Operation" }
        target: { $ref: "#/components/schemas/Operation" }
        payment: { $ref: "#/components/schemas/Payment" }
        <<: &debits
          transfer: { $ref: "#/components/schemas/Debit" }
          hold: { $ref: "#/components/schemas/Debit" }
          payout: { $ref: "#/components/schemas/Debit" }
        account: { $ref: "#/components/schemas/Account" }
        endpoint: { $ref: "#/components/schemas/Endpoint" }
        secret: { type: string, pattern: "^whsec_", description: The signing secret that this command made. }

    AccountType:
      type: string
      description: The balance of an `asset` or an `expense` is its debits less its credits. The default is `liability`.
      enum: [asset, liability, equity, revenue, expense]
    Overdraft:
      description: How far transfers, holds and payouts may take an account's debits beyond its credits, by currency. The default is none.
      oneOf:
        - { type: string, enum: [unlimited] }
        - { type: object, additionalProperties: { $ref: "#/components/schemas/Part" } }
    Account:
      type: object
      additionalProperties: false
      required: [name, type, overdraft, frozen, created_at]
      properties:
        name: { $ref: "#/components/schemas/AccountName" }
        type: { $ref: "#/components/schemas/AccountType" }
        overdraft: { $ref: "#/components/schemas/Overdraft" }
        frozen: { type: boolean, description: "Whether transfers, holds and payouts from it are refused." }
        metadata: { $ref: "#/components/schemas/Metadata" }
        created_at: { $ref: "#/components/schemas/Time" }
    Splits:
      type: array
      description: |
        Each takes its amount, and the rest goes to `account` or `to`. A capture or refund without its own is shared
        in proportion to what each account has left.
      maxItems: 100
      items:
        type: object
        additionalProperties: false
        required: [account, amount]
        properties:
          account: { $ref: "#/components/schemas/AccountName" }
          amount: { $ref: "#/components/schemas/Amount" }
    DebitStatus:
      type: string
      description: A transfer or a payout has its operation's status, and a hold one of the last five.
      enum: [pending, requires_action, unknown, succeeded, failed, reversed, authorized, partially_captured, captured, voided, expired]
    Debit:
      type: object
      description: |
        A transfer, a hold or a payout. A transfer has `from`, `to` and `splits`; a hold also `captured`, `capturable` and
        `expires_at`; a payout `account`, `processor` and `destination`. Only its first event has `splits` and `metadata`.
      additionalProperties: false
      required: [id, status, amount, currency, created_at]
      properties:
        id: { $ref: "#/components/schemas/DebitID" }
        status: { $ref: "#/components/schemas/DebitStatus" }
        amount: { $ref: "#/components/schemas/Amount" }
        currency: { $ref: "#/components/schemas/Currency" }
        from: { $ref: "#/components/schemas/AccountName" }
        to: { $ref: "#/components/schemas/AccountName" }
        splits: { $ref: "#/components/schemas/Splits" }
        captured: { $ref: "#/components/schemas/Part" }
        capturable: { $ref: "#/components/schemas/Part" }
        expires_at: { $ref: "#/components/schemas/Time" }
        account: { $ref: "#/components/schemas/AccountName" }
        processor: { type: string }
        remote: { type: boolean, enum: [true], description: Present unless the processor is of kind `external`. }
        destination: { type: string }
        reference: { $ref: "#/components/schemas/Reference" }
        metadata: { $ref: "#/components/schemas/Metadata" }
        created_at: { $ref: "#/components/schemas/Time" }

    PaymentStatus:
      type: string
      description: Once anything is captured, a void or an expiry only releases the rest, and the status goes by the money.
      enum: [pending, requires_action, unknown, declined, authorized, partially_captured, captured, partially_refunded, refunded, voided, expired]
    Terms:
      type: object
      description: What was fixed when the payment was created. It is on the payment's first event, whose operation has its amount.
      additionalProperties: false
      required: [processor, account, capture]
      properties: &terms
        processor: { type: string }
        remote: { type: boolean, enum: [true], description: Present unless the processor is of kind `external`. }
        account: { type: string }
        capture: { $ref: "#/components/schemas/CaptureMode" }
        splits: { $ref: "#/components/schemas/Splits" }
        expires_at: { $ref: "#/components/schemas/Time" }
        customer: { type: string }
        return_url: { type: string }
        description: { $ref: "#/components/schemas/Prose" }
        metadata: { $ref: "#/components/schemas/Metadata" }
    Payment:
      type: object
      description: |
        `capturable` and `refundable` leave out what open operations have reserved. `disputed` is what disputes have
        withdrawn and not given back, and lowers `refundable` too.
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
        disputed: { $ref: "#/components/schemas/Signed" }
        revision: { type: integer, minimum: 0, description: "That of the payment's latest event, not counting `settlement.*` events." }
        reference: { $ref: "#/components/schemas/Reference" }
        <<: *terms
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

    OperationType:
      type: string
      description: The last six record what a person said or asked, or a line of a settlement file, and go to no processor.
      enum: [sale, authorize, capture, void, refund, expire, transfer, hold, payout, adjustment, open_account, change_account,
        create_endpoint, change_endpoint, rotate_secret, delete_endpoint, replay_webhooks,
        dispute, reversal, resolution, observation, discrepancy_resolution, settlement]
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
        | `refund_exceeds_captured` | The amount is above `refundable`, or a split above what its account has left of the payment |
        | `authorization_expired` | A capture comes after `expires_at` |
        | `already_voided` | A void comes after another, with nothing captured |
        | `invalid_state` | A capture comes after the rest was released, a void finds nothing to release, or the command does not apply to its target |
        | `too_many_operations` | The payment or hold has had 1000 operations, or the webhook endpoints 50000 |
        | `capture_must_be_final` | A partial capture is not `final`, and the processor cannot capture twice |
        | `contradicts_processor` | A resolution goes against what the processor says |
        | `insufficient_funds` | A transfer, hold or payout is above its account's funds and overdraft |
        | `account_frozen` | A transfer, hold or payout comes from a frozen account |
        | `account_exists` | An account of that name is open already |
        | `too_many_endpoints` | The tenant has 16 webhook endpoints that are not deleted |
      enum: [capture_exceeds_authorized, refund_exceeds_captured, authorization_expired, already_voided, invalid_state, too_many_operations,
        capture_must_be_final, contradicts_processor, insufficient_funds, account_frozen, account_exists, too_many_endpoints]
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
      required: [id, type, status, amount]
      properties: &progress
        id: { $ref: "#/components/schemas/OperationID" }
        type: { $ref: "#/components/schemas/OperationType" }
        status: { $ref: "#/components/schemas/OperationStatus" }
        amount: { $ref: "#/components/schemas/Part" }
        currency: { $ref: "#/components/schemas/Currency" }
        processor_reference: { $ref: "#/components/schemas/Reference" }
        reason: { $ref: "#/components/schemas/Prose" }
        refusal: { $ref: "#/components/schemas/Refusal" }
        failure: { type: string, description: "Why it failed or was reversed, in the processor's or the operator's words." }
        final: { type: boolean, enum: [true], description: Marks a capture that leaves nothing capturable. }
        target_id: { $ref: "#/components/schemas/OperationID" }
        splits: { $ref: "#/components/schemas/Splits" }
        processor: { type: string, description: "Present, as are the fields below, only if the operation goes to a processor." }
        attempts: { type: integer, minimum: 0, description: The calls that could move money. }
        tries_left: { type: integer, minimum: 1, description: How many more inconclusive calls the budget allows. Absent once there are none or the operation has ended. }
        next_attempt_at: { $ref: "#/components/schemas/Time" }
        needs_operator: { type: boolean, description: Whether it is in the operator's queue. }
    Operation:
      type: object
      description: All that one idempotency key has done. `amount` is what was asked for, or what a void or an expiry released.
      additionalProperties: false
      required: [id, type, status, amount, actor, created_at]
      properties:
        <<: *progress
        next_action:
          type: object
          description: What the customer must do, while the status is `requires_action`. It never enters the log.
          additionalProperties: false
          properties:
            url: { type: string, description: Where to send the customer. }
            client_secret: { type: string, description: For the processor's own browser or mobile library. }
        payment_id: { $ref: "#/components/schemas/PaymentID" }
        debit_id: { $ref: "#/components/schemas/DebitID" }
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

    Evidence:
      type: object
      description: The ground for a change to an operation. Every `source` but `operator` is the processor's answer to a call.
      additionalProperties: false
      required: [source, verdict]
      properties:
        source: { $ref: "#/components/schemas/Source" }
        verdict: { $ref: "#/components/schemas/Verdict" }
        amount: { $ref: "#/components/schemas/Signed" }
        currency: { type: string }
        reference: { $ref: "#/components/schemas/Reference" }
        reason: { type: string }
        attempt_id: { $ref: "#/components/schemas/AttemptID" }
        webhook_id: { type: string }
    Source: { type: string, enum: [attempt, recovery, webhook, observation, operator, settlement] }
    Verdict:
      type: string
      description: "`not_executed` says that this one call did nothing, and `not_found` that the processor shows no such operation."
      enum: [succeeded, declined, reversed, pending, requires_action, not_executed, not_found, unknown]

    DisputeStatus:
      type: string
      description: Money follows a dispute's movements, never its status. `closed` is an inquiry that came to nothing.
      enum: [inquiry, open, won, lost, closed]
    Movements:
      type: array
      maxItems: 100
      items:
        type: object
        description: A negative `amount` is a withdrawal. A `fee` is debited to `fees:<name>`.
        additionalProperties: false
        required: [id, amount]
        properties:
          id: { type: string, maxLength: 255 }
          amount: { $ref: "#/components/schemas/Signed" }
          fee: { $ref: "#/components/schemas/Signed" }
    Dispute:
      type: object
      description: "`withdrawn` and `fees` are net of what has been given back. An event has only the fields up to those."
      additionalProperties: false
      required: [id, reference, status, currency, withdrawn, fees]
      properties:
        id: { $ref: "#/components/schemas/DisputeID" }
        reference: { $ref: "#/components/schemas/Reference" }
        status: { $ref: "#/components/schemas/DisputeStatus" }
        currency: { $ref: "#/components/schemas/Currency" }
        withdrawn: { $ref: "#/components/schemas/Signed" }
        fees: { $ref: "#/components/schemas/Signed" }
        payment_id: { $ref: "#/components/schemas/PaymentID" }
        created_at: { $ref: "#/components/schemas/Time" }
    DiscrepancyKind:
      type: string
      enum: [amount_differs, currency_differs, status_differs, missing_in_ledger, dispute_exceeds_captured,
        overdue_at_processor, settled_twice, unexplained_line, possible_duplicate]
    Discrepancy:
      type: object
      description: |
        A processor's fact that is kept for a person to judge. `proposed_postings` would make the ledger agree with
        it, and are never applied unasked. An event leaves out the last two fields.
      additionalProperties: false
      required: [id, kind, detail, processor, in_ledger, at_processor, proposed_postings]
      properties:
        id: { $ref: "#/components/schemas/DiscrepancyID" }
        kind: { $ref: "#/components/schemas/DiscrepancyKind" }
        detail: { type: string }
        processor: { type: string }
        operation_id: { $ref: "#/components/schemas/OperationID" }
        in_ledger: { $ref: "#/components/schemas/Side" }
        at_processor: { $ref: "#/components/schemas/Side" }
        proposed_postings: { type: array, items: { $ref: "#/components/schemas/Posting" } }
        status: { type: string, enum: [open, resolved] }
        age_seconds: { type: integer, minimum: 0, description: "How long it has been open, or was." }
        resolution: { $ref: "#/components/schemas/DiscrepancyResolution" }
        resolved_by: { $ref: "#/components/schemas/Actor" }
        resolved_at: { $ref: "#/components/schemas/Time" }
        payment_id: { $ref: "#/components/schemas/PaymentID" }
        created_at: { $ref: "#/components/schemas/Time" }
    ResolveDiscrepancy:
      type: object
      additionalProperties: false
      required: [reason]
      properties:
        reason: { type: string, minLength: 1, maxLength: 1000 }
        postings: { type: array, maxItems: 100, description: Checked as an adjustment's are., items: { $ref: "#/components/schemas/Posting" } }
    DiscrepancyResolution:
      type: object
      description: "`operation_id` is a person's resolution, or the import of the line that explains the discrepancy."
      additionalProperties: false
      required: [discrepancy_id, reason, operation_id]
      properties:
        discrepancy_id: { $ref: "#/components/schemas/DiscrepancyID" }
        reason: { type: string }
        operation_id: { $ref: "#/components/schemas/OperationID" }
    LineKind:
      type: string
      enum: [payment, refund, refund_reversal, dispute, payout, payout_reversal, fee, bank_payout, bank_payout_reversal, conversion, other]
    LineResult: { type: string, enum: [matched, booked, discrepant] }
    Line:
      type: object
      description: |
        A line of a settlement file. Amounts are positive in the tenant's favour, except `fee`. `operation_id` is what the
        file names, and `settles` the operation that it was matched with. An event leaves out the last three fields.
      additionalProperties: false
      required: [id, kind, gross, fee, net, currency, effective_at, processor, result]
      properties:
        id: { type: string }
        kind: { $ref: "#/components/schemas/LineKind" }
        label: { type: string, description: The file's word for a kind that Daybook does not know. }
        operation_id: { $ref: "#/components/schemas/OperationID" }
        reference: { type: string }
        payment_reference: { type: string }
        gross: { $ref: "#/components/schemas/Total" }
        fee: { $ref: "#/components/schemas/Total" }
        net: { $ref: "#/components/schemas/Total" }
        currency: { $ref: "#/components/schemas/Currency" }
        original_amount: { $ref: "#/components/schemas/Total" }
        original_currency: { $ref: "#/components/schemas/Currency" }
        batch: { type: string }
        effective_at: { $ref: "#/components/schemas/Time" }
        processor: { type: string }
        result: { $ref: "#/components/schemas/LineResult" }
        movement_id: { type: string }
        settles: { $ref: "#/components/schemas/OperationID" }
        payment_id: { $ref: "#/components/schemas/PaymentID" }
        imported_at: { $ref: "#/components/schemas/Time" }
    Settlement:
      type: object
      description: One bank payout in one currency. `net` is the sum of its other lines, and equals `paid_out` once all are imported.
      additionalProperties: false
      required: [processor, batch, currency, lines, net, paid_out, effective_at]
      properties:
        processor: { type: string }
        batch: { type: string }
        currency: { $ref: "#/components/schemas/Currency" }
        lines: { type: integer }
        net: { $ref: "#/components/schemas/Total" }
        paid_out: { $ref: "#/components/schemas/Total" }
        effective_at: { $ref: "#/components/schemas/Time" }
    SettlementSummary:
      type: object
      description: Each line is under one of the four headings, whose counts add up to `lines` and whose amounts add up to `net`.
      additionalProperties: false
      required: [processor, format, dry_run, lines, matched, booked, already_imported, discrepancies, totals]
      properties:
        processor: { type: string }
        format: { type: string, enum: [stripe, adyen, paypal, plain] }
        dry_run: { type: boolean }
        lines: { type: integer }
        matched: { type: integer }
        booked: { type: integer }
        already_imported: { type: integer }
        discrepancies: { type: integer }
        completeness:
          type: string
          enum: [confirmed, unconfirmed]
          description: Whether a PayPal file ends in a count of its rows. One that does not may have been cut between two rows.
        explained: { type: integer, description: "Lines, among those already imported, that were missing in the ledger and have now been found." }
        doubled_fees: { type: integer, description: Booked fee lines that were then flagged because a dispute has the same fee recorded. }
        totals:
          type: array
          items:
            type: object
            additionalProperties: false
            properties:
              currency: { $ref: "#/components/schemas/Currency" }
              gross: { $ref: "#/components/schemas/Total" }
              fees: { $ref: "#/components/schemas/Total" }
              net: { $ref: "#/components/schemas/Total" }
              matched: { $ref: "#/components/schemas/Total" }
              booked: { $ref: "#/components/schemas/Total" }
              already_imported: { $ref: "#/components/schemas/Total" }
              discrepancies: { $ref: "#/components/schemas/Total" }
    Side:
      type: object
      description: What one party has on its books.
      additionalProperties: false
      required: [amount]
      properties:
        status: { type: string }
        amount: { $ref: "#/components/schemas/Signed" }
        currency: { type: string }
        reference: { $ref: "#/components/schemas/Reference" }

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
        previous entry's `posted_at`, so it never runs backwards. A dispute's entry has no operation.
      additionalProperties: false
      required: [event_id, leg, debit, credit, amount, currency, occurred_at, posted_at]
      properties: &entry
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
        effective_at: { $ref: "#/components/schemas/Time" }
        debit_id: { $ref: "#/components/schemas/DebitID" }
    Statement:
      type: object
      additionalProperties: false
      required: [account, balances, data, next]
      properties:
        account: { type: string }
        balances:
          type: array
          description: Those of the whole period, on every page.
          items:
            type: object
            additionalProperties: false
            required: [currency, opening, closing]
            properties:
              currency: { $ref: "#/components/schemas/Currency" }
              opening: { $ref: "#/components/schemas/Total" }
              closing: { $ref: "#/components/schemas/Total" }
        data:
          type: array
          items:
            type: object
            description: An entry, with what it did to the balance in its currency and the balance that it left.
            additionalProperties: false
            required: [event_id, leg, debit, credit, amount, currency, occurred_at, posted_at, change, balance]
            properties:
              <<: *entry
              change: { $ref: "#/components/schemas/Signed" }
              balance: { $ref: "#/components/schemas/Total" }
        next: { $ref: "#/components/schemas/Next" }
    TrialTotals:
      type: object
      description: "`debit_balances` sums the accounts whose debits exceed their credits, and `credit_balances` the others."
      additionalProperties: false
      required: [currency, debits, credits, debit_balances, credit_balances]
      properties:
        currency: { $ref: "#/components/schemas/Currency" }
        debits: { $ref: "#/components/schemas/Total" }
        credits: { $ref: "#/components/schemas/Total" }
        debit_balances: { $ref: "#/components/schemas/Total" }
        credit_balances: { $ref: "#/components/schemas/Total" }
    DailyTotals:
      type: object
      description: Money that came back counts against the day on which it did, so a figure may be negative.
      additionalProperties: false
      required: [date, currency, captured, refunded, disputed, fees]
      properties:
        date: { type: string, format: date }
        currency: { $ref: "#/components/schemas/Currency" }
        captured: { $ref: "#/components/schemas/Total" }
        refunded: { $ref: "#/components/schemas/Total" }
        disputed: { $ref: "#/components/schemas/Total" }
        fees: { $ref: "#/components/schemas/Total" }
    Hit:
      type: object
      additionalProperties: false
      required: [type, id, matched, object]
      properties:
        type: { type: string, enum: [payment, operation, transfer, hold, payout, dispute, discrepancy, settlement_line, account, event, webhook_endpoint, webhook_delivery] }
        id: { type: string, description: "The object's ID, an account's name, or a line's ID in its file." }
        matched: { type: string, enum: [id, idempotency_key, reference, processor_reference, webhook_id, name] }
        object: { type: object, description: "As its own route gives it. One of the ledger's own accounts has only a name." }
    Balance:
      type: object
      description: |
        `balance` is on the account's normal side: debits less credits for an asset, an expense and the prefixes
        `processor:`, `bank:`, `fees:` and `fx:`, and the reverse for the rest.
      additionalProperties: false
      required: [account, currency, debits, credits, balance]
      properties:
        account: { type: string }
        currency: { $ref: "#/components/schemas/Currency" }
        debits: { $ref: "#/components/schemas/Total" }
        credits: { $ref: "#/components/schemas/Total" }
        balance: { $ref: "#/components/schemas/Total" }
      example: { account: main, currency: USD, debits: 300, credits: 1000, balance: 700 }

    EndpointID: { type: string, pattern: "^whe_[0-9a-f]{32}$" }
    DeliveryID: { type: string, pattern: "^whd_[0-9a-f]{64}$" }
    EndpointURL: { type: string, maxLength: 2048, description: "An https or http URL. It is kept in the vault, and only its scheme and host are ever shown." }
    EndpointTypes: { type: array, description: None means every type., items: { $ref: "#/components/schemas/EventType" } }
    EndpointStatus: { type: string, enum: [enabled, disabled, deleted] }
    DeliveryStatus: { type: string, enum: [pending, succeeded, failed, canceled] }
    CreateEndpoint:
      type: object
      additionalProperties: false
      required: [url]
      properties:
        url: { $ref: "#/components/schemas/EndpointURL" }
        types: { $ref: "#/components/schemas/EndpointTypes" }
    ChangeEndpoint:
      type: object
      description: Give at least one field.
      additionalProperties: false
      properties:
        url: { $ref: "#/components/schemas/EndpointURL" }
        types: { $ref: "#/components/schemas/EndpointTypes" }
        disabled: { type: boolean }
    RotateSecret:
      type: object
      additionalProperties: false
      properties:
        overlap_seconds: { type: integer, minimum: 0, maximum: 604800, default: 86400, description: How long the old secret signs as well. }
    DeleteEndpoint:
      type: object
      additionalProperties: false
    ReplayFailures:
      type: object
      additionalProperties: false
      required: [from, to, reason]
      properties:
        from: { $ref: "#/components/schemas/Time" }
        to: { $ref: "#/components/schemas/Time" }
        reason: { $ref: "#/components/schemas/Prose" }
    ReplayDelivery:
      type: object
      additionalProperties: false
      required: [reason]
      properties:
        reason: { $ref: "#/components/schemas/Prose" }
    Endpoint:
      type: object
      additionalProperties: false
      required: [id, origin, status, vault, revision, created_at]
      properties:
        id: { $ref: "#/components/schemas/EndpointID" }
        origin: { type: string, description: The scheme and host of its URL., example: "https://shop.example" }
        types: { $ref: "#/components/schemas/EndpointTypes" }
        status: { $ref: "#/components/schemas/EndpointStatus" }
        overlap_ends_at: { $ref: "#/components/schemas/Time" }
        vault: { type: object, additionalProperties: { type: string }, description: "The names of its URL and secrets in the vault, which open nothing." }
        revision: { type: integer, minimum: 1, description: Counts its changes. }
        created_at: { $ref: "#/components/schemas/Time" }
    Replay:
      type: object
      description: It has `event_id` for one delivery, and otherwise `from` and `to`.
      additionalProperties: false
      required: [endpoint_id]
      properties:
        endpoint_id: { $ref: "#/components/schemas/EndpointID" }
        event_id: { $ref: "#/components/schemas/EventID" }
        from: { $ref: "#/components/schemas/Time" }
        to: { $ref: "#/components/schemas/Time" }
    DeliveryAttempt:
      type: object
      description: It has the answer's `status`, or a `fault` if there was none.
      additionalProperties: false
      required: [at, duration_ms]
      properties:
        at: { $ref: "#/components/schemas/Time" }
        duration_ms: { type: integer, minimum: 0 }
        status: { type: integer }
        fault: { type: string, enum: [address_refused, name_unresolved, bad_certificate, timeout, connection_failed, not_in_vault] }
    Delivery:
      type: object
      additionalProperties: false
      required: [id, endpoint_id, event_id, type, occurred_at, status, attempts]
      properties:
        id: { $ref: "#/components/schemas/DeliveryID" }
        endpoint_id: { $ref: "#/components/schemas/EndpointID" }
        event_id: { $ref: "#/components/schemas/EventID" }
        type: { $ref: "#/components/schemas/EventType" }
        occurred_at: { $ref: "#/components/schemas/Time" }
        status: { $ref: "#/components/schemas/DeliveryStatus" }
        next_attempt_at: { $ref: "#/components/schemas/Time" }
        attempts: { type: array, maxItems: 100, items: { $ref: "#/components/schemas/DeliveryAttempt" } }

    EventType:
      type: string
      description: |
        | Type | `data` | Says that |
        |---|---|---|
        | `tenant.created` | TenantData | The tenant exists. It is the first event of its log |
        | `checkpoint.published` | CheckpointData | The server signed the events before this one. Keep the checkpoint |
        | `checkpoint.rekeyed` | RekeyData | An operator replaced the key that signs checkpoints |
        | `key.created` | KeyData | An API key was issued |
        | `key.revoked` | Empty | An API key was revoked |
        | `bi_role.created`, `bi_role.dropped` | BIRoleData | An operator made or removed a database role that sees the tenant's rows |
        | `processor.added`, `processor.updated`, `processor.disabled` | ProcessorData | A processor's settings are now these |
        | `processor_webhook.received` | WebhookData | A processor's webhook was stored |
        | `processor_webhook.deferred` | WebhookData | Asking about it failed, and will be tried again |
        | `processor_webhook.handled` | WebhookData | It was looked into or, with a `failure`, given up |
        | `webhook_endpoint.created`, `webhook_endpoint.changed`, `webhook_endpoint.rotated`, `webhook_endpoint.deleted` | MoneyData | A webhook endpoint is now so |
        | `webhook_replay.requested` | MoneyData | An admin wants deliveries sent again. No webhook carries this |
        | `payment.created` | MoneyData | A payment was accepted. A sale on `external` has only `payment.captured` |
        | `payment.authorized` | MoneyData | The amount is capturable |
        | `payment.declined` | MoneyData | The processor would not authorize it |
        | `payment.captured` | MoneyData | Money moved in |
        | `payment.refunded` | MoneyData | Money moved back out |
        | `payment.voided` | MoneyData | The rest was released on request |
        | `payment.expired` | MoneyData | The rest was released at `expires_at` |
        | `refund.failed` | MoneyData | What a refund had reserved was given back |
        | `refund.reversed` | MoneyData | The money of a refund that had succeeded came back |
        | `account.opened`, `account.changed` | MoneyData | An account's settings are now these |
        | `transfer.posted` | MoneyData | Money moved between accounts |
        | `hold.placed` | MoneyData | Money was set aside |
        | `hold.captured` | MoneyData | Some of it moved on. A final capture also released the rest |
        | `hold.voided`, `hold.expired` | MoneyData | The rest went back, on request or at `expires_at` |
        | `payout.accepted` | MoneyData | A payout has reserved its amount. One on `external` has only `payout.paid` |
        | `payout.paid` | MoneyData | Money moved out |
        | `payout.failed`, `payout.reversed` | MoneyData | The money is back in its account, unpaid or returned |
        | `adjustment.posted` | MoneyData | An admin booked postings |
        | `operation.accepted` | MoneyData | A capture, void or refund has reserved its amount |
        | `operation.attempted` | MoneyData | A call that can move money may follow |
        | `operation.observed` | MoneyData | There is evidence that moved no money |
        | `operation.unknown` | MoneyData | The processor may or may not have acted |
        | `settlement.line_imported` | MoneyData | A line of a settlement file was kept, and any fee or conversion booked |
        | `settlement.line_assigned` | MoneyData | A later file named the bank payout of a line, or, with `found`, the line was matched with what was recorded after it |
        | `discrepancy.resolved` | MoneyData | A person or a line closed a discrepancy |
        | `operation.needs_operator` | MoneyData | The operation joined the operator's queue |
        | `operation.failed` | MoneyData | A capture or void failed, or a payment was cancelled before it was authorized |
        | `operation.refused` | MoneyData | A command was refused, and nothing changed |
        | `operation.recorded` | MoneyData | A person reported, asked or decided something. Its consequences follow |
        | `dispute.opened`, `dispute.updated`, `dispute.won`, `dispute.lost` | MoneyData | A dispute moved on |
        | `discrepancy.raised` | MoneyData | The processor and the ledger disagree |
      enum: [tenant.created, checkpoint.published, key.created, key.revoked, processor.added, processor.updated, processor.disabled,
        checkpoint.rekeyed, bi_role.created, bi_role.dropped,
        processor_webhook.received, processor_webhook.deferred, processor_webhook.handled,
        webhook_endpoint.created, webhook_endpoint.changed, webhook_endpoint.rotated, webhook_endpoint.deleted, webhook_replay.requested,
        payment.created, payment.authorized, payment.declined, payment.captured, payment.refunded, payment.voided, payment.expired,
        account.opened, account.changed, transfer.posted, hold.placed, hold.captured, hold.voided, hold.expired,
        payout.accepted, payout.paid, payout.failed, payout.reversed, adjustment.posted,
        refund.failed, refund.reversed, operation.accepted, operation.attempted, operation.observed, operation.unknown,
        operation.needs_operator, operation.failed, operation.refused, operation.recorded,
        settlement.line_imported, settlement.line_assigned, discrepancy.resolved,
        dispute.opened, dispute.updated, dispute.won, dispute.lost, discrepancy.raised]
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
        subject:
          type: string
          pattern: "^(pay|acc|trf|hld|pot|op|key|ckp|adm|name|prc|pwh|whs)_[0-9a-f]{32}$"
          description: |
            The payment, account, hold, payout, adjustment, API key, tenant name, processor, webhook or administrative act that it is about.
            The first event of a transfer, hold or payout has its account as the subject. A tenant's webhook endpoints share one.
        revision: { type: integer, minimum: 0, description: Numbers the events of one subject without gaps. }
        time: { $ref: "#/components/schemas/Time" }
        actor: { $ref: "#/components/schemas/Actor" }
        fingerprint: { type: string, pattern: "^[0-9a-f]{32}$", description: "The request's hash, on a command's first event." }
        last: { type: boolean, enum: [true], description: Marks a command's last event. State is whole only after such an event. }
        data:
          anyOf:
            - $ref: "#/components/schemas/MoneyData"
            - $ref: "#/components/schemas/TenantData"
            - $ref: "#/components/schemas/CheckpointData"
            - $ref: "#/components/schemas/RekeyData"
            - $ref: "#/components/schemas/KeyData"
            - $ref: "#/components/schemas/BIRoleData"
            - $ref: "#/components/schemas/ProcessorData"
            - $ref: "#/components/schemas/WebhookData"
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
    MoneyData:
      type: object
      description: |
        `payment_status`, `transfer`, `hold`, `payout` and `account` are as the event left them, and `reference` is the
        payment's. `funds_seen` is the account's credits less its debits as a transfer, hold or payout found them.
        A dispute or a discrepancy has no `operation`.
      additionalProperties: false
      minProperties: 1
      properties:
        operation: { $ref: "#/components/schemas/Progress" }
        payment_status: { $ref: "#/components/schemas/PaymentStatus" }
        reference: { $ref: "#/components/schemas/Reference" }
        terms: { $ref: "#/components/schemas/Terms" }
        <<: *debits
        account: { $ref: "#/components/schemas/Account" }
        endpoint: { $ref: "#/components/schemas/Endpoint" }
        replay: { $ref: "#/components/schemas/Replay" }
        funds_seen: { $ref: "#/components/schemas/Total" }
        effective_at: { $ref: "#/components/schemas/Time" }
        postings: { type: array, minItems: 1, items: { $ref: "#/components/schemas/Posting" } }
        evidence: { $ref: "#/components/schemas/Evidence" }
        line: { $ref: "#/components/schemas/Line" }
        line_operation_id: { $ref: "#/components/schemas/OperationID" }
        found: { type: boolean, description: "On `settlement.line_assigned`: the line has found its dispute, or the operation that it `settles`." }
        settles: { $ref: "#/components/schemas/OperationID" }
        resolution: { $ref: "#/components/schemas/DiscrepancyResolution" }
        has_token: { type: boolean, description: "On `payment.created`: a payment method waits in the vault." }
        expires_at: { $ref: "#/components/schemas/Time" }
        captures_once: { type: boolean, description: "On `payment.authorized`: the first capture releases the rest." }
        origin: { type: string, description: "On `operation.accepted`: the processor's ID for a refund that was made there." }
        attempt:
          type: object
          description: "On `operation.attempted`. The call is given up at `send_by`, sent or not."
          additionalProperties: false
          required: [id, send_by]
          properties:
            id: { $ref: "#/components/schemas/AttemptID" }
            send_by: { $ref: "#/components/schemas/Time" }
        dispute: { $ref: "#/components/schemas/Dispute" }
        movements: { $ref: "#/components/schemas/Movements" }
        matches:
          type: array
          description: The recorded movements that are not booked, because settlement lines have booked them.
          items:
            type: object
            additionalProperties: false
            required: [reference, id, line_id]
            properties:
              reference: { type: string }
              id: { type: string }
              line_id: { type: string }
        discrepancy: { $ref: "#/components/schemas/Discrepancy" }
    ProcessorKind: { type: string, enum: [external, http, stripe] }
    ProcessorData:
      type: object
      additionalProperties: false
      required: [name, kind]
      properties:
        name: { type: string }
        kind: { $ref: "#/components/schemas/ProcessorKind" }
        url: { type: string }
        credentials: { type: string, description: The name of an entry in the vault. It is no secret. }
        disabled: { type: boolean }
    WebhookData:
      type: object
      additionalProperties: false
      properties:
        processor: { type: string }
        webhook_id: { type: string, description: The processor's ID for the message. }
        kind: { type: string, enum: [operation, payment, refund, dispute] }
        object: { type: string, description: The ID by which the processor is asked. }
        reason: { type: string }
        next_attempt_at: { $ref: "#/components/schemas/Time" }
        failure: { type: string }
    TenantData:
      type: object
      additionalProperties: false
      required: [name]
      properties:
        name: { type: string, pattern: "^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$" }
    CheckpointData:
      type: object
      additionalProperties: false
      required: [size, checkpoint]
      properties:
        size: { type: integer, minimum: 1, description: The number of events that it covers. }
        checkpoint: { type: string, description: "As `/v1/audit/checkpoint` gives it." }
    RekeyData:
      type: object
      additionalProperties: false
      required: [verifier_key]
      properties:
        verifier_key: { type: string, description: "The new key, as `/v1/audit/key` gives it." }
    BIRoleData:
      type: object
      additionalProperties: false
      required: [name]
      properties:
        name: { type: string, description: The database role's name. }
    KeyData:
      type: object
      additionalProperties: false
      required: [name, role]
      properties:
        name: { $ref: "#/components/schemas/Actor" }
        role: { $ref: "#/components/schemas/Role" }

    PaymentList:
      <<: &page { type: object, additionalProperties: false, required: [data, next] }
      properties: { data: { type: array, items: { $ref: "#/components/schemas/Payment" } }, next: { $ref: "#/components/schemas/Next" } }
    OperationList:
      <<: *page
      properties: { data: { type: array, items: { $ref: "#/components/schemas/Operation" } }, next: { $ref: "#/components/schemas/Next" } }
    AccountList:
      <<: *page
      properties: { data: { type: array, items: { $ref: "#/components/schemas/Account" } }, next: { $ref: "#/components/schemas/Next" } }
    DebitList:
      <<: *page
      properties: { data: { type: array, items: { $ref: "#/components/schemas/Debit" } }, next: { $ref: "#/components/schemas/Next" } }
    DisputeList:
      <<: *page
      properties: { data: { type: array, items: { $ref: "#/components/schemas/Dispute" } }, next: { $ref: "#/components/schemas/Next" } }
    DiscrepancyList:
      <<: *page
      properties: { data: { type: array, items: { $ref: "#/components/schemas/Discrepancy" } }, next: { $ref: "#/components/schemas/Next" } }
    SettlementList:
      <<: *page
      properties: { data: { type: array, items: { $ref: "#/components/schemas/Settlement" } }, next: { $ref: "#/components/schemas/Next" } }
    LineList:
      <<: *page
      properties: { data: { type: array, items: { $ref: "#/components/schemas/Line" } }, next: { $ref: "#/components/schemas/Next" } }
    EntryList:
      <<: *page
      properties: { data: { type: array, items: { $ref: "#/components/schemas/Entry" } }, next: { $ref: "#/components/schemas/Next" } }
    BalanceList:
      <<: *page
      properties: { data: { type: array, items: { $ref: "#/components/schemas/Balance" } }, next: { $ref: "#/components/schemas/Next" } }
    EndpointList:
      <<: *page
      properties: { data: { type: array, items: { $ref: "#/components/schemas/Endpoint" } }, next: { $ref: "#/components/schemas/Next" } }
    DeliveryList:
      <<: *page
      properties: { data: { type: array, items: { $ref: "#/components/schemas/Delivery" } }, next: { $ref: "#/components/schemas/Next" } }
    TrialTotalsList:
      <<: *page
      properties: { data: { type: array, items: { $ref: "#/components/schemas/TrialTotals" } }, next: { $ref: "#/components/schemas/Next" } }
    DailyTotalsList:
      <<: *page
      properties: { data: { type: array, items: { $ref: "#/components/schemas/DailyTotals" } }, next: { $ref: "#/components/schemas/Next" } }
    HitList:
      <<: *page
      properties: { data: { type: array, items: { $ref: "#/components/schemas/Hit" } }, next: { $ref: "#/components/schemas/Next" } }
    EventList:
      <<: *page
      properties: { data: { type: array, items: { $ref: "#/components/schemas/Event" } }, next: { $ref: "#/components/schemas/Next" } }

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
        line: { type: integer, description: The line of a settlement file that cannot be read. }
        request_id: { type: string, description: "The answer's `X-Request-Id`. A stored outcome has none, and reads the same on every repeat." }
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
        target: { $ref: "#/components/schemas/Operation" }
        <<: *debits
