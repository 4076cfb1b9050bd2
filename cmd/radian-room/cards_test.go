package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/radian-lsp/radian-lsp/internal/e2e"
)

func asks(multiple bool) reply {
	return calls("ask", args{"question": "Which database should we use?", "multiple": multiple, "options": []args{
		{"label": "Postgres", "description": "relational, battle-tested"}, {"label": "SQLite", "description": "embedded, zero-ops"}, {"label": "Redis"},
	}})
}

// plans takes each step as status:text.
func plans(steps ...string) reply {
	var items []args
	for _, step := range steps {
		status, text, _ := strings.Cut(step, ":")
		items = append(items, args{"text": text, "status": status})
	}
	return calls("plan", args{"items": items})
}

func TestAQuestionCard(t *testing.T) {
	w := newWorld(t)
	r, ada := withAda(w)
	bot := r.Join(r.Agent, "bot")
	for typed, want := range map[string]string{
		"2": "answered: SQLite", "1,3": "answered: Postgres; Redis", "１，３": "answered: Postgres; Redis", "@radian 3": "answered: Redis",
		"use a text file": "answered: use a text file", "/model x": "answered: /model x", "Skip": "skipped the question",
	} {
		w.Model.Add(asks(true), reply{Say: "decided"})
		ada.Say("/clear", "pick one")
		equal(t, "the card", ada.Await("❓").Text, "❓ Which database should we use?\n1. Postgres — relational, battle-tested\n"+
			"2. SQLite — embedded, zero-ops\n3. Redis\n(Reply with numbers such as 1,3, type your own answer, or reply skip)")
		bot.Say("1")
		ada.Say("/usage", typed)
		has(t, ada.Await("radian: ").Text, "Lifetime usage")
		equal(t, "what follows the answer", ada.Await("radian: ").Text, "decided")
		has(t, lastRequest(w), "tool: The user "+want)
	}

	w.Model.Add(asks(false), reply{Say: "decided"}, reply{Say: "bot waited its turn"})
	ada.Say("/clear", "pick one")
	ada.Await("❓")
	bot.Say("@radian 1")
	ada.Say("2")
	ada.Await("bot waited its turn")
	has(t, lastRequest(w), "answered: SQLite\nassistant: decided\nuser: bot (another agent): @radian 1")
}

func TestAQuestionTimesOut(t *testing.T) {
	w := newWorld(t)
	w.Configure("askTimeout = 0.05")
	w.Model.Add(asks(false), reply{Say: "I chose"}, reply{Say: "two what?"})
	_, ada := withAda(w)
	ada.Say("pick one")
	ada.Await("❓")
	ada.Await("timed out")
	ada.Await("I chose")
	ada.Say("2")
	ada.Await("two what?")
}

func cards(m *e2e.Member, card string) (texts []string) {
	for _, message := range m.After(0) {
		if message.Card == card {
			texts = append(texts, message.Text)
		}
	}
	return texts
}

func TestThePlanCardFollowsStatuses(t *testing.T) {
	w := newWorld(t)
	w.Model.Add(
		plans("active:Read", "pending:Patch", "pending:Test"),
		plans("active:Read", "pending:Patch", "pending:Test"),
		plans("active:Read", "pending:Patch the parser", "pending:Test"),
		plans("pending:Patch", "active:Read", "pending:Test"),
		plans("done:Read", "active:Patch", "pending:Test"),
		reply{Say: "enough"})
	_, ada := withAda(w)
	ada.Say("fix it")
	ada.Await("enough")
	equal(t, "the cards", fmt.Sprintf("%q", cards(ada, "plan")),
		`["📋 Plan 0/3\n▸ Read\n☐ Patch\n☐ Test" "📋 Plan 1/3\n✓ Read\n▸ Patch\n☐ Test"]`)
	w.Model.Add(plans("done:Read", "active:Patch", "pending:Test it"), plans("done:Other", "active:work", "pending:altogether"), reply{Say: "enough"})
	ada.Say("next")
	has(t, ada.Await("📋").Text, "✓ Other")
}

func TestTheAcknowledgementNeedsNoModel(t *testing.T) {
	w := newWorld(t)
	w.Model.Add(reply{Say: "done at last", Hold: "slow"})
	_, ada := withAda(w)
	ada.Say("a task")
	equal(t, "the first word", ada.Await("radian: ").Text, "On it 👌")
	w.Model.Release("slow")
	ada.Await("done at last")
	equal(t, "requests", len(w.Model.Requests()), 1)
	lacks(t, lastRequest(w), "👌")
}

func TestCardsInChinese(t *testing.T) {
	w := newWorld(t)
	w.Env = append(w.Env, "LANG=zh_CN.UTF-8")
	w.Model.Add(plans("done:读", "active:改"), asks(false), reply{Say: "好了"})
	r, ada := withAda(w)
	ada.Say("修一下")
	ada.Await("收到，马上处理 👌")
	ada.Await("📋 计划 1/2\n✓ 读\n▸ 改")
	ada.Await("(回复编号作答；选项之外可直接打字；回复 skip 跳过)")
	ada.Say("２")
	ada.Await("好了")
	another(t, r, "小明")
	ada.Say("用量", "/context", "/help", "/clear", "/compact")
	for _, want := range []string{"累计用量", "上下文：约", "列出房间命令", "已清空", "没有可压缩的内容"} {
		has(t, ada.Await("radian: ").Text, want)
	}
	ada.Say("＠小明用量")
	ada.Await("小明: 累计用量")
}

func TestFailuresAndLongAnswersReachTheRoom(t *testing.T) {
	w := newWorld(t)
	long := strings.Repeat("长", 30_000)
	w.Model.Add(reply{Status: 400, Body: `{"error":{"message":"no such thing, ` + e2e.Key + `"}}`}, reply{Chunks: []string{long, "END"}})
	r, ada := withAda(w)
	ada.Say("one")
	has(t, ada.Await("I had to stop").Text, "no such thing")
	ada.Say("two")
	equal(t, "the parts", ada.Await("长").Text+ada.Await("END").Text == long+"END", true)

	w.Configure("PRIVATE LINE")
	ada.Say("three")
	ada.Await("not set up to run")
	r.AwaitTold("config.toml")
	lacks(t, ada.String(), e2e.Key, "PRIVATE LINE", w.Home)
}
