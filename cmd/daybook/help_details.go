package main

// details is the longer help of each command. Indented lines are printed as they stand.
var details = map[string]string{
	"daybook": `To begin, run this. It needs only PostgreSQL's programs, and prints a first request:

	daybook serve --sandbox

Every flag is also an environment variable, which its help names.`,

	"daybook serve": `With no flags it runs a private PostgreSQL and an embedded NATS in the data directory, and at the
first start makes the tenant demo, whose key it writes to demo.key there.

	daybook serve --sandbox

With --database-url, any number of nodes share a ledger. Each needs the same DAYBOOK_SECRET, of 32 characters or
more, which seals credentials and tokens. Make it once, with 'openssl rand -hex 32', and keep it safe.

	daybook serve --database-url postgres://db/daybook --listen :8443 \
	  --tls-cert cert.pem --tls-key key.pem --metrics-listen :9464`,

	"daybook tenants create": `A tenant has its own books, keys and processors. Only the key goes to standard output.

	daybook tenants create acme > acme.key`,

	"daybook keys create": `The role read sends queries and exports the log. The role write also sends commands. The role admin
also changes accounts, posts adjustments, manages webhooks, and resolves what the ledger cannot settle by itself.

	daybook keys create --tenant acme --role write --name shop`,

	"daybook keys list": `It shows each key's ID, and never the key.

	daybook keys list --tenant acme`,

	"daybook keys revoke": `That cannot be undone. To replace a key, create the next one first.

	daybook keys revoke key_0f3a… --tenant acme`,

	"daybook processors add": `The kind external records money that moved elsewhere, and is never called. The kind http is any
gateway that speaks Daybook's protocol. Have a processor send its webhooks to /v1/processors/TENANT/NAME/webhook.

	daybook processors add bank --tenant acme --kind http \
	  --url https://gateway.example > bank.secret
	daybook processors add cards --tenant acme --kind stripe \
	  --secret-file stripe.key --webhook-secret-file stripe.whsec`,

	"daybook processors update": `What is not named stays as it is. Every node follows within a second.

	daybook processors update bank --tenant acme --rotate-secret > bank.secret
	daybook processors update cards --tenant acme --secret-file stripe.key`,

	"daybook processors disable": `The second line undoes the first.

	daybook processors disable bank --tenant acme
	daybook processors update bank --tenant acme --enable`,

	"daybook bi create-role": `The role reads the views in the schema daybook_bi. Daybook's own database user needs CREATEROLE.

	daybook bi create-role acme_reports --tenant acme`,

	"daybook bi drop-role": `Only a role that 'daybook bi create-role' made can be removed.

	daybook bi drop-role acme_reports`,

	"daybook secret rotate": `If the secret is the data directory's file, this draws the next one and replaces the file. A running
server follows by itself.

	daybook secret rotate

If it is DAYBOOK_SECRET: (1) restart each node with the next secret in DAYBOOK_NEW_SECRET, beside the old one;
(2) run this command with both; (3) restart each node with only the next secret, as DAYBOOK_SECRET.

A running node that lacks the next secret calls the rotation off. If the command is cut short, run it again.`,

	"daybook reconcile": `A line that was imported before is passed over, so a file can be sent again. Give the key as DAYBOOK_API_KEY,
since anyone on the machine can read a command line.

	daybook reconcile january.csv --processor cards --dry-run`,

	"daybook audit": `An auditor needs an export, and the verifier key from /v1/audit/key:

	daybook audit export > acme.jsonl
	daybook audit verify acme.jsonl --verifier-key "$KEY"`,

	"daybook audit export": `It asks a running server, and checks the export as it passes. Give the key as DAYBOOK_API_KEY,
since anyone on the machine can read a command line.

	daybook audit export --url https://daybook.example > acme.jsonl`,

	"daybook audit verify": `It needs --verifier-key, taken from /v1/audit/key and not from the file. With a checkpoint that you
kept from earlier, it also proves that the history has not been rewritten since.

	daybook audit verify acme.jsonl --verifier-key "$KEY" --since january.txt`,

	"daybook audit replay": `It works out the balances from the events alone, and can hold them against those that were reported.

	daybook audit replay acme.jsonl --as-of 2027-01-31 --compare balances.csv`,

	"daybook audit actions": `These are the events that a person caused by judgement or by administration.

	daybook audit actions acme.jsonl --verifier-key "$KEY"`,

	"daybook audit import": `API keys and idempotency keys go on working. An export holds no secret of a processor or a webhook
endpoint, so the command ends by listing those to enter again.

	daybook audit import acme.jsonl --verifier-key "$KEY"`,

	"daybook audit rekey": `It destroys the old key and prints the new verifier key, which auditors then need.

	daybook audit rekey --tenant acme`,

	"daybook sandbox": `It keeps its own books, and misbehaves as a payment's payment_method asks, such as lose_reply or decline.
For the demo tenant, 'daybook serve --sandbox' is enough.

	daybook processors add sandbox --tenant acme --kind http \
	  --url http://127.0.0.1:8081 > sandbox.secret
	daybook sandbox --secret-file sandbox.secret \
	  --webhook-url http://127.0.0.1:8080/v1/processors/acme/sandbox/webhook`,

	"daybook rebuild": `It fills new tables beside the live ones and swaps them in. The log is only read.

	daybook rebuild
	daybook rebuild balances entries`,
}
