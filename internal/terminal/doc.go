// Package terminal says what a terminal's bytes mean.
//
// Raw bytes take two independent routes. A Cleaner turns them into a clean Text. A
// Screen keeps the latest of them for viewers, answers the program's terminal queries
// and can say what a terminal would show. Both split the bytes with the same parser,
// so they agree on where a sequence ends.
//
// # Clean text
//
// Clean text is valid UTF-8 whose only controls are tab and newline, and it does not depend on how
// the bytes were split into writes. The last screenful (at most about 64 KiB) is editable: carriage
// returns, backspaces, erases and cursor moves apply to it. Everything before it is final. Lines are
// never wrapped. Clearing the screen or homing the cursor makes the text final and goes on below it.
// What is drawn on the alternate screen, or on a status line below the scrolling region, is left
// out. An escape string that lacks its terminator ends at the next newline, or after 1 MiB.
//
// # Cost
//
// Both routes take time in proportion to the bytes, whatever they are. Where edits of very long
// lines would cost more than that, the text so far becomes final and later text goes below it.
package terminal
