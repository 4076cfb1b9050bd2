package sdkcheck

import (
	"net/http"
	"testing"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/responses"
	"github.com/openai/openai-go/v3/shared"
)

const imageURL = "data:image/png;base64," + imageBase64

func newOpenAI(url string, client *http.Client) *openai.Client {
	return new(openai.NewClient(option.WithBaseURL(url+"v1"), option.WithAPIKey(key), option.WithHTTPClient(client)))
}

func withChat(t *testing.T, url string, client *http.Client) {
	params := openai.ChatCompletionNewParams{
		Model:           "gpt-5",
		ReasoningEffort: shared.ReasoningEffortHigh,
		StreamOptions:   openai.ChatCompletionStreamOptionsParam{IncludeUsage: openai.Bool(true)},
		Tools: []openai.ChatCompletionToolUnionParam{openai.ChatCompletionFunctionTool(shared.FunctionDefinitionParam{
			Name: "read", Description: openai.String(description), Parameters: schema,
		})},
		Messages: []openai.ChatCompletionMessageParamUnion{
			openai.SystemMessage(system),
			openai.UserMessage([]openai.ChatCompletionContentPartUnionParam{
				openai.TextContentPart(question),
				openai.ImageContentPart(openai.ChatCompletionContentPartImageImageURLParam{URL: imageURL}),
			}),
		},
	}
	send := func() openai.ChatCompletionMessage {
		var answer openai.ChatCompletionAccumulator
		stream := newOpenAI(url, client).Chat.Completions.NewStreaming(t.Context(), params)
		for stream.Next() {
			answer.AddChunk(stream.Current())
		}
		check(t, stream.Err())
		return answer.Choices[0].Message
	}
	answer := send()
	params.Messages = append(params.Messages, answer.ToParam(),
		openai.ToolMessage(found, answer.ToolCalls[0].ID), openai.ToolMessage(missing, answer.ToolCalls[1].ID), openai.UserMessage(followUp))
	send()
}

func withResponses(t *testing.T, url string, client *http.Client) {
	user := func(content ...responses.ResponseInputContentUnionParam) responses.ResponseInputItemUnionParam {
		item := responses.ResponseInputItemParamOfMessage(responses.ResponseInputMessageContentListParam(content), "user")
		item.OfMessage.Type = "message"
		return item
	}
	picture := responses.ResponseInputContentParamOfInputImage("auto")
	picture.OfInputImage.ImageURL = openai.String(imageURL)
	tool := responses.ToolParamOfFunction("read", schema, false)
	tool.OfFunction.Description = openai.String(description)
	// Another model's answer has no id here, and so has a form of its own.
	foreign := responses.ResponseInputItemParamOfMessage(greeting, "assistant")
	foreign.OfMessage.Type = "message"
	input := responses.ResponseInputParam{
		user(responses.ResponseInputContentParamOfInputText(greeting)), foreign,
		user(responses.ResponseInputContentParamOfInputText(question), picture),
	}
	send := func() (items []responses.ResponseOutputItemUnion) {
		stream := newOpenAI(url, client).Responses.NewStreaming(t.Context(), responses.ResponseNewParams{
			Model:          "gpt-5",
			Instructions:   openai.String(system),
			Store:          openai.Bool(false),
			Include:        []responses.ResponseIncludable{responses.ResponseIncludableReasoningEncryptedContent},
			PromptCacheKey: openai.String(cacheKey),
			Reasoning:      shared.ReasoningParam{Effort: shared.ReasoningEffortHigh, Summary: shared.ReasoningSummaryAuto},
			Tools:          []responses.ToolUnionParam{tool},
			Input:          responses.ResponseNewParamsInputUnion{OfInputItemList: input},
		})
		for stream.Next() {
			if done, ok := stream.Current().AsAny().(responses.ResponseOutputItemDoneEvent); ok {
				items = append(items, done.Item)
			}
		}
		check(t, stream.Err())
		return items
	}
	var results responses.ResponseInputParam
	for _, item := range send() {
		switch item := item.AsAny().(type) {
		case responses.ResponseReasoningItem:
			input = append(input, responses.ResponseInputItemUnionParam{OfReasoning: new(item.ToParam())})
		case responses.ResponseOutputMessage:
			input = append(input, responses.ResponseInputItemUnionParam{OfOutputMessage: new(item.ToParam())})
		case responses.ResponseFunctionToolCall:
			input = append(input, responses.ResponseInputItemUnionParam{OfFunctionCall: new(item.ToParam())})
			result := responses.ResponseInputItemParamOfFunctionCallOutput([]string{found, missing}[len(results)])
			result.OfFunctionCallOutput.CallID = openai.String(item.CallID)
			results = append(results, result)
		}
	}
	input = append(append(input, results...), user(responses.ResponseInputContentParamOfInputText(followUp)))
	send()
}
