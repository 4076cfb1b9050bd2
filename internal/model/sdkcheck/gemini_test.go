package sdkcheck

import (
	"net/http"
	"testing"

	"google.golang.org/genai"
)

func withGemini(t *testing.T, url string, client *http.Client) {
	sdk, err := genai.NewClient(t.Context(), &genai.ClientConfig{
		APIKey: key, Backend: genai.BackendGeminiAPI, HTTPClient: client,
		HTTPOptions: genai.HTTPOptions{BaseURL: url, APIVersion: "v1"},
	})
	check(t, err)
	config := &genai.GenerateContentConfig{
		SystemInstruction: genai.NewContentFromText(system, genai.RoleUser),
		ThinkingConfig:    &genai.ThinkingConfig{IncludeThoughts: true, ThinkingLevel: genai.ThinkingLevelHigh},
		Tools:             []*genai.Tool{{FunctionDeclarations: []*genai.FunctionDeclaration{{Name: "read", Description: description, ParametersJsonSchema: schema}}}},
	}
	contents := []*genai.Content{genai.NewContentFromParts([]*genai.Part{genai.NewPartFromText(question), genai.NewPartFromBytes(image, "image/png")}, genai.RoleUser)}
	// The SDK leaves the joining of streamed text to its caller.
	send := func() (text string, calls []*genai.Part) {
		for chunk, err := range sdk.Models.GenerateContentStream(t.Context(), "gemini-3-pro", contents, config) {
			check(t, err)
			if part := chunk.Candidates[0].Content.Parts[0]; part.FunctionCall != nil {
				calls = append(calls, part)
			} else {
				text += chunk.Text()
			}
		}
		return text, calls
	}
	text, calls := send()
	var results []*genai.Part
	for i, response := range []map[string]any{{"output": found}, {"error": missing}} {
		results = append(results, genai.NewPartFromFunctionResponse("read", response))
		results[i].FunctionResponse.ID = calls[i].FunctionCall.ID
	}
	contents = append(contents,
		genai.NewContentFromParts(append([]*genai.Part{genai.NewPartFromText(text)}, calls...), genai.RoleModel),
		genai.NewContentFromParts(results, genai.RoleUser), genai.NewContentFromText(followUp, genai.RoleUser))
	send()
}
