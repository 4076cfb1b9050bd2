package sdkcheck

import (
	"net/http"
	"testing"

	"github.com/anthropics/anthropic-sdk-go"
	"github.com/anthropics/anthropic-sdk-go/option"
)

// Version 1 of the SDK speaks the version of the API that the adapter does, 2023-06-01.
func withAnthropic(t *testing.T, url string, client *http.Client) {
	sdk := anthropic.NewClient(option.WithBaseURL(url), option.WithAPIKey(key), option.WithHTTPClient(client))
	mark := anthropic.NewCacheControlEphemeralParam()
	picture, last := anthropic.NewImageBlockBase64("image/png", imageBase64), anthropic.NewTextBlock(followUp)
	picture.OfImage.CacheControl, last.OfText.CacheControl = mark, mark
	params := anthropic.MessageNewParams{
		Model:        "claude-opus-4-7",
		MaxTokens:    32000,
		System:       []anthropic.TextBlockParam{{Text: system, CacheControl: mark}},
		Thinking:     anthropic.ThinkingConfigParamUnion{OfAdaptive: &anthropic.ThinkingConfigAdaptiveParam{Display: anthropic.ThinkingConfigAdaptiveDisplaySummarized}},
		OutputConfig: anthropic.OutputConfigParam{Effort: anthropic.OutputConfigEffortHigh},
		Tools: []anthropic.ToolUnionParam{{OfTool: &anthropic.ToolParam{
			Name: "read", Description: anthropic.String(description),
			InputSchema: anthropic.ToolInputSchemaParam{Properties: properties, Required: []string{"path"}},
		}}},
		Messages: []anthropic.MessageParam{anthropic.NewUserMessage(anthropic.NewTextBlock(question), picture)},
	}
	send := func() (answer anthropic.Message) {
		stream := sdk.Messages.NewStreaming(t.Context(), params)
		for stream.Next() {
			check(t, answer.Accumulate(stream.Current()))
		}
		check(t, stream.Err())
		return answer
	}
	answer := send()
	params.Messages = append(params.Messages, answer.ToParam(), anthropic.NewUserMessage(
		anthropic.NewToolResultBlock(answer.Content[2].ID, found, false), anthropic.NewToolResultBlock(answer.Content[3].ID, missing, true), last))
	send()
}
