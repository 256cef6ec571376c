//go:build linux

package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/chromedp/chromedp"
)

// logViewCost is what one visit to a log's page takes. Sizes are in megabytes.
type logViewCost struct {
	open, search time.Duration
	daemon, page float64
}

func (b *bench) logView() {
	large, small := b.visitLog(250e6), b.visitLog(2.5e6)
	compare("opening a 250 MB log in Chromium", large.open, "a 2.5 MB log", small.open, 2)
	bound("searching it for a word in its last line", large.search.Seconds(), 3, "s")
	compareMemory("opening and searching it, the daemon's peak memory", large.daemon, small.daemon)
	compareMemory("opening and searching it, the page's peak memory", large.page, small.page)
}

func compareMemory(what string, large, small float64) {
	const target = 1.5
	fmt.Printf("| %s | %.0f MB | a 2.5 MB log | %.0f MB | %.2f | %g | %s |\n", what, large, small, large/small, target, verdict(large/small <= target))
}

// visitLog opens a log, finds a word that is only at its end and one that is in all
// the others, and waits for the findings. The daemon and the browser are both new, so
// that their peaks are those of this visit.
func (b *bench) visitLog(size int) (cost logViewCost) {
	m := b.mcp()
	lines := size / (len(logLine) + 1)
	id := m.call("run", args{"command": flood(lines*(len(logLine)+1)) + "; echo needle", "wait_s": 120}, "exit=0")
	m.close()
	check(b.command(b.binary, "daemon", "stop").Run())
	link := strings.TrimSpace(string(must(b.command(b.binary, "web", "--no-open", id).Output())))

	ctx, closeChromium := b.chromium()
	defer closeChromium()
	await := func(selector, text string) {
		script := fmt.Sprintf("document.querySelector(%q)?.textContent.replaceAll(',', '').includes(%q) === true", selector, text)
		for !must(chromedp.Run(ctx, chromedp.Evaluate[bool](script))) {
			time.Sleep(10 * time.Millisecond)
		}
	}
	search := func(word string, matches int) {
		check(chromedp.Do(ctx, chromedp.Evaluate[chromedp.Void](fmt.Sprintf(
			"{ const box = document.querySelector('#query'); box.value = %q; box.dispatchEvent(new Event('input')); }", word))))
		await("#count", fmt.Sprintf(" of %d matching line", matches))
		await("#search:has(#cancel[hidden])", "")
		await(".marked mark", word)
	}
	cost.open = timed(func() {
		check(chromedp.Do(ctx, chromedp.Navigate(strings.Replace(link, "?", "/log?", 1))))
		await(".line:last-child", "needle")
	})
	cost.search = timed(func() { search("needle", 1) })
	search("served", lines)
	await("#totals", fmt.Sprintf("in %d lines", lines+1))
	cost.daemon = megabytes(b.daemonPID(), "status", "VmHWM:")
	cost.page = rendererPeak(chromedp.FromContext(ctx).Browser.Process().Pid)
	return cost
}

func (b *bench) chromium() (ctx context.Context, closeChromium func()) {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath("chromium"), chromedp.WindowSize(1400, 900),
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Env("HOME="+b.dir), chromedp.WSURLReadTimeout(time.Minute))
	bounded, giveUp := context.WithTimeout(context.Background(), 10*time.Minute)
	allocator, stop := chromedp.NewExecAllocator(bounded, options...)
	ctx, cancel := chromedp.NewContext(allocator)
	check(chromedp.Do(ctx, chromedp.Navigate("about:blank")))
	return ctx, func() {
		_ = chromedp.Cancel(ctx)
		cancel()
		stop()
		giveUp()
	}
}

// rendererPeak returns the highest peak of memory among the processes below pid that draw a
// page. Those that draw the browser's own controls do not count.
func rendererPeak(pid int) (peak float64) {
	command, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid)) // A process that has gone drew no page.
	if strings.Contains(string(command), "--type=renderer") && !strings.Contains(string(command), "--top-chrome-webui") {
		return megabytes(pid, "status", "VmHWM:")
	}
	for _, list := range must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))) {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			peak = max(peak, rendererPeak(must(strconv.Atoi(child))))
		}
	}
	return peak
}
