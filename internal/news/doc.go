// Package news tells a client, once, that a service which it started or read has ended,
// restarted, given up or begun to ask.
//
// In the daemon, a Desk watches each such service (desk.go). Each client has a Feed
// (feed.go), which holds the latest item of each service and leaves out what the client
// did itself (judge.go). Items are numbered, and a call carries those beyond the last
// number that its client has had. So a call compares two numbers when nothing has
// happened, and a reply that is lost uses nothing up.
//
// In the client, package inbox gathers the items of all daemons, and gives each out once.
//
// A Desk's lock comes after the daemon's and a client's, and before the supervisor's.
package news
