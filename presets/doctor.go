package presets

// Doctor is the code with which `paddock doctor` checks a REPL on the user's machine.
// A check whose code is missing is skipped.
type Doctor struct {
	// Start lets the doctor start the REPL, in an empty folder. It says that the REPL
	// touches no project or server. A preset that changes what runs does not inherit it.
	Start bool `toml:"start"`
	// Set gives a variable the value 41, and Get prints one more than that variable.
	Set string `toml:"set"`
	Get string `toml:"get"`
	// Fail ends with the status FailStatus, which is 1 if it is not given.
	Fail       string `toml:"fail"`
	FailStatus int    `toml:"fail_status"`
	// Print prints {text} on a line. The text has letters, digits, hyphens and spaces.
	Print string `toml:"print"`
	// Ask prompts for a line, and prints "hi " and that line.
	Ask string `toml:"ask"`
	// Spawn runs the program in the variable PADDOCK_DOCTOR with the arguments
	// "doctor helper child", and waits for it.
	Spawn string `toml:"spawn"`
	// Hang never ends. It stands in for Spawn in a REPL that cannot start a program.
	Hang string `toml:"hang"`
}
