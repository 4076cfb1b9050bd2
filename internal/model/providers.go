package model

import (
	"os"
	"slices"
	"strings"

	"github.com/radian-lsp/radian-lsp/internal/settings"
)

// A builtin is a provider that works by name. What is left out here comes from
// the catalog. The key variables do not, since they must be known without
// loading it.
type builtin struct {
	name, keyVariable string
	// urlVariable moves the provider, as it does for the vendor's own clients: a
	// key beside it belongs to that address. urlSuffix is what its value lacks.
	urlVariable, urlSuffix string
	url                    string
	protocol               settings.Protocol
	// catalogID is the catalog's name for it, if that differs.
	catalogID string
	server    server
	// guarded is the path of a document that the provider shows only for a good key.
	guarded string
	// start says how to start a local server.
	start string
	// namedOnly: its key serves other ends too, so having one chooses nothing.
	namedOnly bool
}

// ownServer is the provider that RADIAN_BASE_URL defines.
const ownServer = "local"

// builtins are in the order in which a key chooses the default model.
var builtins = []builtin{
	{name: "anthropic", keyVariable: "ANTHROPIC_API_KEY", urlVariable: "ANTHROPIC_BASE_URL", urlSuffix: "/v1", url: "https://api.anthropic.com/v1", protocol: "anthropic", guarded: "models"},
	{name: "openai", keyVariable: "OPENAI_API_KEY", urlVariable: "OPENAI_BASE_URL", url: "https://api.openai.com/v1", protocol: "responses", guarded: "models"},
	{name: "gemini", keyVariable: "GEMINI_API_KEY", urlVariable: "GOOGLE_GEMINI_BASE_URL", urlSuffix: "/v1beta", url: "https://generativelanguage.googleapis.com/v1beta", protocol: "gemini", guarded: "models"},
	{name: "openrouter", keyVariable: "OPENROUTER_API_KEY", guarded: "key"},
	{name: "dashscope", keyVariable: "DASHSCOPE_API_KEY", catalogID: "alibaba-singapore"},
	{name: "dashscope-cn", keyVariable: "DASHSCOPE_API_KEY", catalogID: "alibaba-singapore", url: "https://dashscope.aliyuncs.com/compatible-mode/v1"},
	{name: "deepseek", keyVariable: "DEEPSEEK_API_KEY"},
	{name: "xai", keyVariable: "XAI_API_KEY"},
	{name: "moonshot", keyVariable: "MOONSHOT_API_KEY"},
	{name: "zai", keyVariable: "ZAI_API_KEY"},
	{name: "minimax", keyVariable: "MINIMAX_API_KEY"},
	{name: "groq", keyVariable: "GROQ_API_KEY"},
	{name: "cerebras", keyVariable: "CEREBRAS_API_KEY"},
	{name: "azure", keyVariable: "AZURE_OPENAI_API_KEY", urlVariable: "AZURE_OPENAI_ENDPOINT", urlSuffix: "/openai/v1", protocol: "responses", guarded: "models"},
	{name: "aihubmix", keyVariable: "AIHUBMIX_API_KEY"},
	{name: "alibaba-singapore", keyVariable: "ALIBABA_SINGAPORE_API_KEY"},
	{name: "alibaba-us", keyVariable: "ALIBABA_US_API_KEY"},
	{name: "atlascloud", keyVariable: "ATLASCLOUD_API_KEY"},
	{name: "avian", keyVariable: "AVIAN_API_KEY"},
	{name: "baseten", keyVariable: "BASETEN_API_KEY"},
	{name: "chutes", keyVariable: "CHUTES_API_KEY"},
	{name: "cortecs", keyVariable: "CORTECS_API_KEY"},
	{name: "fireworks", keyVariable: "FIREWORKS_API_KEY"},
	{name: "huggingface", keyVariable: "HF_TOKEN", namedOnly: true},
	{name: "ionet", keyVariable: "IONET_API_KEY"},
	{name: "kimi-coding", keyVariable: "KIMI_CODING_API_KEY"},
	{name: "minimax-china", keyVariable: "MINIMAX_API_KEY"},
	{name: "nebius", keyVariable: "NEBIUS_API_KEY"},
	{name: "neuralwatt", keyVariable: "NEURALWATT_API_KEY"},
	{name: "opencode-zen", keyVariable: "OPENCODE_API_KEY"},
	{name: "opencode-go", keyVariable: "OPENCODE_API_KEY"},
	{name: "qiniucloud", keyVariable: "QINIUCLOUD_API_KEY"},
	{name: "scaleway", keyVariable: "SCW_SECRET_KEY", namedOnly: true},
	{name: "synthetic", keyVariable: "SYNTHETIC_API_KEY"},
	{name: "venice", keyVariable: "VENICE_API_KEY"},
	{name: "vercel", keyVariable: "VERCEL_API_KEY", namedOnly: true},
	{name: "zhipu", keyVariable: "ZHIPU_API_KEY"},
	{name: "zhipu-coding", keyVariable: "ZHIPU_API_KEY"},

	{name: "ollama", server: ollama, urlVariable: "OLLAMA_HOST", urlSuffix: "/v1", url: "http://127.0.0.1:11434/v1", start: "Start it with `ollama serve`"},
	{name: "llamacpp", server: llamaCpp, keyVariable: "LLAMA_API_KEY", url: "http://127.0.0.1:8080/v1", start: "Start it with `llama-server --jinja -c 32768 -m MODEL.gguf`"},
	{name: "lmstudio", server: lmStudio, keyVariable: "LM_API_TOKEN", url: "http://127.0.0.1:1234/v1", start: "Start it with `lms server start`"},
	{name: "vllm", server: vLLM, keyVariable: "VLLM_API_KEY", url: "http://127.0.0.1:8000/v1", guarded: "models", start: "Start it with `vllm serve MODEL --enable-auto-tool-choice --tool-call-parser PARSER`"},
	{name: ownServer, server: anyServer, keyVariable: "RADIAN_API_KEY", urlVariable: "RADIAN_BASE_URL"},
}

// builtinNamed is zero for a name that is none.
func builtinNamed(name string) builtin {
	if i := slices.IndexFunc(builtins, func(b builtin) bool { return b.name == name }); i >= 0 {
		return builtins[i]
	}
	return builtin{}
}

// hosted is true for a provider in the catalog.
func (b builtin) hosted() bool { return b.name != "" && b.server == noServer }

// movedURL is the base URL that the environment gives, if any.
func (b builtin) movedURL() string {
	address := strings.TrimRight(strings.TrimSpace(os.Getenv(b.urlVariable)), "/")
	if address == "" {
		return ""
	}
	// OLLAMA_HOST is an address to listen on, which may lack scheme and port.
	if b.server == ollama && !strings.Contains(address, "://") {
		if !strings.Contains(address, ":") {
			address += ":11434"
		}
		address = "http://" + strings.Replace(address, "0.0.0.0", "127.0.0.1", 1)
	}
	return strings.TrimSuffix(address, b.urlSuffix) + b.urlSuffix
}

// defaults returns the provider's usual address and protocol.
func (b builtin) defaults() (string, settings.Protocol) {
	switch {
	case b.protocol != "":
		return b.url, b.protocol
	case !b.hosted() || b.url != "":
		return b.url, "chat"
	}
	entry := b.catalog()
	if entry.Type == "anthropic" {
		return entry.APIEndpoint + "/v1", "anthropic"
	}
	return entry.APIEndpoint, "chat"
}
