package agent

import "github.com/radian-lsp/radian-lsp/internal/room"

// Cards.
var (
	onIt       = room.Phrase{En: "On it 👌", Zh: "收到，马上处理 👌"}
	planTitle  = room.Phrase{En: "📋 Plan %d/%d", Zh: "📋 计划 %d/%d"}
	pickOne    = room.Phrase{En: "(Reply with a number, type your own answer, or reply skip)", Zh: "(回复编号作答；选项之外可直接打字；回复 skip 跳过)"}
	typeAnswer = room.Phrase{En: "(Type your answer, or reply skip)", Zh: "(直接打字作答；回复 skip 跳过)"}
	pickSome   = room.Phrase{
		En: "(Reply with numbers such as 1,3, type your own answer, or reply skip)",
		Zh: "(回复编号作答，可多选，如 1,3；选项之外可直接打字；回复 skip 跳过)",
	}
)

// Notices.
var (
	timedOut     = room.Phrase{En: "⏱ The question timed out, so I will decide for myself.", Zh: "⏱ 提问已超时，我将自行决定。"}
	cleared      = room.Phrase{En: "Cleared. I start from an empty context; the meter keeps counting.", Zh: "已清空上下文，从头开始；用量继续累计。"}
	compacted    = room.Phrase{En: "Compacted the context to about %s tokens.", Zh: "上下文已压缩至约 %s token。"}
	compactLater = room.Phrase{En: "I will compact the context when this task ends.", Zh: "当前任务结束后将压缩上下文。"}
	notCompacted = room.Phrase{En: "⚠️ Compaction failed, and nothing was changed: %s", Zh: "⚠️ 压缩失败，上下文未改动：%s"}
	stopped      = room.Phrase{En: "⚠️ I had to stop: %s", Zh: "⚠️ 任务中止：%s"}
	notRead      = room.Phrase{En: "I did not get to these, so send them again:\n%s", Zh: "以下消息尚未处理，请重新发送：\n%s"}
	interrupted  = room.Phrase{En: "⚠️ I was shut down in the middle of a task, which is not finished.", Zh: "⚠️ 任务进行中我被关闭了，该任务尚未完成。"}
	notSetUp     = room.Phrase{En: "I am not set up to run. My owner's terminal says why.", Zh: "配置有误，暂时无法运行；原因见启动者的终端。"}
	overBudget   = room.Phrase{
		En: "The budget is spent: %d tokens of %d. My owner can raise or reset it with: radian-room budget %s",
		Zh: "预算已用完：%d / %d token。启动者可用此命令调整或重置：radian-room budget %s",
	}
	overCost = room.Phrase{
		En: "I have cost $%.2f, and the limit is $%.2f. My owner can raise maxCost, or run: radian-room budget %s --reset",
		Zh: "费用已达 $%.2f，上限为 $%.2f。启动者可调高 maxCost，或运行：radian-room budget %s --reset",
	}
)

// coreWords translates the refusals that a member meets in ordinary use.
var coreWords = map[string]room.Phrase{
	"nothing to compact": {En: "There is nothing to compact.", Zh: "没有可压缩的内容。"},
}

// The results of commands.
var (
	contextSize = room.Phrase{
		En: "Context: about %d tokens of %d (%d%%)\nMessages: %d. Compactions: %d.",
		Zh: "上下文：约 %d / %d token（%d%%）\n消息 %d 条，已压缩 %d 次。",
	}
	rateWindow = room.Phrase{En: "%s %s: %d left", Zh: "%s %s：剩余 %d"}
	lifetime   = room.Phrase{En: "Lifetime usage: %d tokens\n%d input (%d cached), %d output", Zh: "累计用量：%d token\n输入 %d（缓存 %d），输出 %d"}
	cost       = room.Phrase{En: "Cost: $%.4f", Zh: "费用：$%.4f"}
	capped     = room.Phrase{En: "Budget: %d tokens", Zh: "预算：%d token"}
	agentID    = room.Phrase{En: "Agent id: %s", Zh: "智能体 ID：%s"}
	helpEnd    = room.Phrase{
		En: "Anything else is an ordinary message. Write @name to reach one agent.",
		Zh: "其他内容均视为普通消息。用 @名字 指定某个智能体。",
	}
)

// summaries say what the table's commands mean in a room.
var summaries = map[string]room.Phrase{
	"clear":   {En: "Stop, and forget the conversation", Zh: "停止任务并清空上下文"},
	"compact": {En: "Summarise the conversation to free room", Zh: "压缩上下文（计入用量）"},
	"context": {En: "Show how full the context window is", Zh: "查看上下文占用"},
	"usage":   {En: "Show the lifetime token meter (also 用量)", Zh: "查看累计用量（也可发送“用量”）"},
	"help":    {En: "List these commands", Zh: "列出房间命令"},
}
