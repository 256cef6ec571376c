package platform

// QuoteKey is "": a console has no key that makes it take the next one as text.
func (t *Tree) QuoteKey() string { return "" }
