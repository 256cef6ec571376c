package platform

const (
	MaxNesting        = maxNesting
	MaxCygwinArgument = maxCygwinArgument
)
