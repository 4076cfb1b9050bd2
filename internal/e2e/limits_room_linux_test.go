package e2e

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
)

// inRoom runs a case in a room, which must then go on and still have its first message.
func inRoom(exceed func(c *capped, ada *Member) string) func(*capped) string {
	return func(c *capped) string {
		r := c.Host()
		ada := r.Join(r.Human, "ada")
		ada.Say("@ada " + earlierMessage)
		told := exceed(c, ada)
		last := r.Join(r.Human, "last")
		last.Skip(last.Say("/help"))
		last.Await("radian: /")
		r.Kill()
		if ada.Room = c.Host(); !strings.Contains(ada.String(), earlierMessage) {
			c.t.Error("the room lost a message")
		}
		return told
	}
}

// lastRefusal repeats a request, and returns how many were taken and the last refusal.
func lastRefusal(times int, request func() (int, string)) string {
	taken, refusal := 0, ""
	for range times {
		if status, body := request(); status == http.StatusOK {
			taken++
		} else {
			refusal = fmt.Sprint(status, " ", body)
		}
	}
	return fmt.Sprintf("%d taken, then %s", taken, refusal)
}

var roomLimits = []limit{
	{page: "rooms", figures: "64 KiB", name: "a message", want: "413.*64 KiB", exceed: inRoom(func(c *capped, ada *Member) string {
		return ada.Room.endlessPost(c, "/api/messages", ada.Token)
	})},
	{page: "rooms", figures: "40 at once, then 2 a second", name: "messages", want: `then 429 .*40.* 2 a second`, exceed: inRoom(func(_ *capped, ada *Member) string {
		var told string
		for !strings.Contains(told, "429") {
			told = lastRefusal(400, func() (int, string) {
				return ada.Room.Call("POST", "/api/messages", ada.Token, `{"text":"@ada again"}`)
			})
		}
		return told
	})},
	{page: "rooms", figures: "| 16 |", name: "streams", want: "^0 taken, then 429 .*16", exceed: inRoom(func(_ *capped, ada *Member) string {
		for range 16 {
			_, hangUp := ada.Stream(0)
			defer hangUp()
		}
		// A place past the end keeps a stream that is taken from holding up the test.
		return lastRefusal(1000, func() (int, string) { return ada.Room.Call("GET", "/api/stream?after=99", ada.Token, "") })
	})},
	{page: "rooms", figures: "| 1,000 |", name: "members", want: "^9 taken, then 409 .*1000", exceed: func(c *capped) string {
		// Each who joins is synced to disk, so the room starts nearly full.
		c.Host().Stop()
		charters, _ := filepath.Glob(c.State("rooms", "*", "room.json"))
		text, err := os.ReadFile(charters[0])
		must(c.t, err)
		var members strings.Builder
		for i := range 990 {
			fmt.Fprintf(&members, `{"name":"m%d","kind":"human","token":"%[1]d"},`, i)
		}
		must(c.t, os.WriteFile(charters[0], []byte(strings.Replace(string(text), `"members": [`, `"members": [`+members.String(), 1)), 0o600))
		r := c.Host()
		return lastRefusal(2000, func() (int, string) { return r.Call("POST", "/api/join", r.Human, `{"name":"late"}`) })
	}},
	{page: "rooms", figures: "within 10,000 messages, newest 10,000 messages", name: "keys", want: `^{"seq":90001}.*{"seq":100001}`, exceed: func(c *capped) string {
		r := c.Host()
		ada := r.Join(r.Human, "ada")
		r.Stop()
		logs, _ := filepath.Glob(c.State("rooms", "*", "messages.jsonl"))
		log := []byte("{\"version\":1}\n")
		for seq := 1; seq <= 100_000; seq++ {
			log = fmt.Appendf(log, `{"seq":%d,"author":"ada","kind":"human","text":"old","key":"%[1]d"}`+"\n", seq)
		}
		must(c.t, os.WriteFile(logs[0], log, 0o600))
		r = c.Host()
		_, known := r.Call("POST", "/api/messages", ada.Token, `{"text":"@ada again","key":"90001"}`)
		_, forgotten := r.Call("POST", "/api/messages", ada.Token, `{"text":"@ada again","key":"90000"}`)
		return known + forgotten
	}},
	{page: "rooms", figures: "6 times", name: "agents that call on each other", want: "^found 6 times.*6 times", exceed: inRoom(func(_ *capped, ada *Member) string {
		bot := ada.Room.Join(ada.Room.Agent, "bot")
		for range 30 {
			bot.Say("@radian again")
		}
		var called strings.Builder
		for _, message := range ada.After(0) {
			fmt.Fprintln(&called, message, message.To)
		}
		return counted(called.String(), `again \[radian\]`)
	})},
	{page: "rooms", figures: "last 20 messages", name: "what an agent overhears", want: "^found 20 times", exceed: inRoom(func(c *capped, ada *Member) string {
		for range 10 {
			other := ada.Room.Join(ada.Room.Human, "other")
			for range 20 {
				other.Say("@ada an aside")
			}
		}
		ada.Say("a task")
		ada.Await("radian: ok")
		return counted(c.sent(), "an aside")
	})},
}

func (r *Room) endlessPost(c *capped, path, bearer string) string {
	request, err := http.NewRequest("POST", r.URL+path, forever(`{"text":"`, "x"))
	must(c.t, err)
	request.Header.Set("Authorization", "Bearer "+bearer)
	response, err := r.Client.Do(request)
	must(c.t, err)
	defer response.Body.Close()
	why, _ := io.ReadAll(response.Body)
	return fmt.Sprint(response.StatusCode, " ", string(why))
}
