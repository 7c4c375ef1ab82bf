package localpg

const (
	database = "daybook"
	role     = "daybook"
	port     = "5432" // only names the socket file
)

// settings go on the command line, so a new Daybook brings its own to an old
// folder, and no configuration file can undo them.
var settings = []string{
	"listen_addresses=",
	"port=" + port,
	"unix_socket_permissions=0700",
	"max_connections=300",

	// An acknowledged commit is on disk.
	"fsync=on",
	"synchronous_commit=on",
	"full_page_writes=on",

	// Many small writes: checkpoint rarely, and spend nothing on compiling.
	"shared_buffers=256MB",
	"wal_buffers=16MB",
	"min_wal_size=256MB",
	"max_wal_size=4GB",
	"checkpoint_timeout=15min",
	"work_mem=16MB",
	"random_page_cost=1.1",
	"jit=off",

	// A statement's error can quote its parameters, so it goes only to the client.
	// The level "log" ranks above "error", and lets fatal errors through.
	"log_min_messages=log",
	"log_min_error_statement=panic",
	"log_parameter_max_length=0",
	"log_parameter_max_length_on_error=0",
	"log_checkpoints=off",
	"log_destination=stderr",
	"logging_collector=off",
}

func serverArgs(at socket) []string {
	args := []string{"-k", string(at)}
	for _, setting := range settings {
		args = append(args, "-c", setting)
	}
	return args
}

// initdbArgs trust whoever reaches the socket, which its folder decides.
var initdbArgs = []string{
	"--username=" + role,
	"--auth-local=trust",
	"--auth-host=reject",
	"--encoding=UTF8",
	"--locale=C",
	"--data-checksums",
	"--no-instructions",
}
