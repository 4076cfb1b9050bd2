package model

import "strings"

// quirks are the ways in which servers of one protocol differ. They go by host
// and by model family, so they hold for a provider from settings as well.
type quirks struct {
	// textResults: a tool result cannot hold an image.
	textResults bool
	// idMarks are the characters that a call id may hold beside letters and digits.
	idMarks string
	// mistral: ids have nine characters, and the user may not speak after a tool.
	mistral bool
	// openAI: takes store, prompt_cache_key and max_completion_tokens, which others refuse.
	openAI bool
	// cacheMarks: Claude behind a chat gateway caches only up to a mark.
	cacheMarks bool
	// needsReasoning: an answer in the history is refused without reasoning_content.
	needsReasoning bool
	// signedCalls: a call is refused without a thought signature.
	signedCalls bool
	// adaptive: the model takes a level, and refuses or ignores a budget.
	adaptive bool
	// alwaysThinks: the model refuses to have its thinking turned off.
	alwaysThinks bool
	thinking     thinkingField
}

// thinkingField says where a chat request holds the thinking level.
type thinkingField int

const (
	reasoningEffort thinkingField = iota
	reasoningObject
	thinkingType
	enableThinking
	templateArgument
)

func quirksOf(l *link, model string) quirks {
	host, model := l.base.Hostname(), strings.ToLower(model)
	claude := holds(model, "claude")
	q := quirks{
		textResults:    l.Protocol == "chat" || l.Protocol == "gemini" && !holds(model, "gemini-3"),
		idMarks:        "_-",
		openAI:         l.openAI(),
		cacheMarks:     claude && holds(host, "openrouter.ai", "vercel.sh"),
		needsReasoning: holds(host, "deepseek.com", "moonshot.") || holds(model, "deepseek-v4", "deepseek-reasoner"),
		signedCalls:    host == "generativelanguage.googleapis.com",
	}
	switch {
	case claude:
		q.adaptive = !holds(model, budgetClaudes...) && !strings.HasSuffix(model, "-4")
		q.alwaysThinks = holds(model, "fable", "mythos", "opus-5-5", "opus-5.5", "sonnet-5-5", "sonnet-5.5")
	case l.Protocol == "gemini":
		q.adaptive = !holds(model, "gemini-2")
		q.alwaysThinks = q.adaptive || holds(model, "-pro")
	}
	switch {
	case l.Protocol != "chat":
	case holds(host, "mistral.ai") || holds(model, "mistral", "devstral", "codestral", "magistral", "ministral"):
		q.mistral, q.idMarks = true, ""
	case holds(model, "kimi"):
		q.idMarks = "_-.:" // It was trained on ids such as functions.read:0.
	}
	switch {
	case holds(host, "openrouter.ai", "vercel.sh"):
		q.thinking = reasoningObject
	case holds(host, "deepseek.com", "moonshot.", "api.z.ai", "bigmodel.cn"):
		q.thinking = thinkingType
	case holds(host, "aliyuncs.com"):
		q.thinking = enableThinking
	case l.server == llamaCpp || l.server == vLLM || l.server != ollama && l.local() && holds(model, "qwen"):
		q.thinking = templateArgument
	}
	return q
}

// budgetClaudes match the models before Claude 4.6, a list that no longer grows.
var budgetClaudes = []string{"claude-3", "-4-0", "-4-1", "-4.1", "-4-5", "-4.5", "-4-2025", "-4@"}
