package command

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/model"
	"github.com/radian-lsp/radian-lsp/internal/settings"
	"github.com/radian-lsp/radian-lsp/session"
)

var modelCommands = []*Command{
	{
		Name: "model", Syntax: "[<provider>[/<model>]]", Summary: "Switch the model, or list the models on offer",
		When: TurnEnd, Follows: except(""), Complete: completeModel, Run: chooseModel,
	},
	{
		Name: "thinking", Syntax: strings.Join(model.Levels, "|"), Summary: "Set how hard the model thinks",
		When: TurnEnd, Follows: except(""), Complete: completeLevel, Run: chooseThinking,
	},
	{Name: "usage", Aliases: []string{"stats"}, Summary: "Show the provider's rate windows, and tokens and cost", Room: true, Run: showUsage},
}

func chooseModel(ctx context.Context, c *Call) (event.Result, error) {
	s, err := c.Folder.Settings()
	switch name := strings.Join(c.Words, "/"); {
	case err != nil:
		return event.Result{}, err
	case len(c.Words) > 2:
		return event.Result{}, c.Usage()
	case name == "":
		return c.pickModel(c.readyModels(s.Models), "No model is set up. /login stores a key, and `/model ollama` lists a local server's models.")
	case slices.Contains(c.Workspace.Models.Providers(s.Models), strings.TrimSuffix(name, "/")):
		c.Release()
		offers, err := c.Workspace.Models.Offers(ctx, s.Models, strings.TrimSuffix(name, "/"))
		if err != nil {
			return event.Result{}, err
		}
		return c.pickModel(offers, "The server has no models.")
	default:
		return c.switchModel(ctx, name)
	}
}

// readyModels lists the session's model, then those of each provider that is
// set up. A provider whose server has not been asked stands for its models.
func (c *Call) readyModels(s settings.Models) (offers []model.Offer) {
	for _, provider := range c.Workspace.Models.Ready(s) {
		known := c.Workspace.Models.Known(provider)
		if known == nil {
			known = []model.Offer{{Name: provider + "/", Detail: "list its models"}}
		}
		offers = append(offers, known...)
	}
	current := model.Offer{Name: c.Session.State().Model}
	if i := slices.IndexFunc(offers, func(o model.Offer) bool { return o.Name == current.Name }); i >= 0 {
		current = offers[i]
		offers = slices.Delete(offers, i, i+1)
	}
	if current.Name == "" {
		return offers
	}
	return slices.Insert(offers, 0, current)
}

func (c *Call) pickModel(offers []model.Offer, none string) (event.Result, error) {
	page := event.Page{Name: "models", Title: "Models", Pick: true}
	current := c.Session.State().Model
	for _, o := range offers {
		row := event.Row{Label: o.Name, Detail: o.Detail, Current: o.Name == current}
		if row.Current {
			row.Detail = strings.TrimSuffix("in use, "+o.Detail, ", ")
		}
		row.Actions = []event.Action{{Label: "Choose", Line: "/model " + c.Command.Join([]string{o.Name})}}
		page.Rows = append(page.Rows, row)
	}
	return show(page, none)
}

func (c *Call) switchModel(ctx context.Context, name string) (event.Result, error) {
	client, err := c.Session.OpenModel(ctx, name)
	if err != nil {
		return event.Result{}, err
	}
	info := client.Info()
	if s, _ := c.Folder.Settings(); s.MaxCost > 0 && !info.Priced {
		return event.Result{}, info.Limitable()
	}
	if tokens := c.conversationSize(ctx); tokens > info.Window {
		prompt := fmt.Sprintf("The conversation has about %s tokens and %s takes %s, so it must be compacted first. Switch?",
			session.Count(tokens), info.Name, session.Count(info.Window))
		if err := c.Confirm(ctx, prompt); err != nil {
			return event.Result{}, err
		}
	}
	text := fmt.Sprintf("The model is %s%s. Its window is %s tokens.", info.Name, c.fromNextTurn(), session.Count(info.Window))
	if level := c.Session.State().Thinking; level != "" && info.Clamp(level) != level {
		text += fmt.Sprintf(" It has no thinking level %s, and uses %s.", level, info.Clamp(level))
	}
	if info.Unlisted {
		text += " The catalog lacks this model, so check the name."
	}
	if err = c.Session.ChooseModel(info.Name); err == nil {
		c.Session.Resize(info.Window)
	}
	return sayUnless(err, text)
}

// conversationSize is 0 if it cannot be told; a request that is too long is compacted anyway.
func (c *Call) conversationSize(ctx context.Context) int {
	if state := c.Session.State(); state.Tokens > 0 || state.Turns == 0 {
		return state.Tokens
	}
	size, _ := c.Session.Context(ctx) // A resumed session has made no request yet.
	return size.Total
}

func (c *Call) fromNextTurn() string {
	if c.Session.Busy() {
		return " from the next turn on"
	}
	return ""
}

func completeModel(ctx context.Context, c *Call, typed string) (candidates []event.Candidate) {
	s, _ := c.Folder.Settings() // The command reports broken settings.
	var offers []model.Offer
	lead := ""
	switch provider, _, chosen := strings.Cut(typed, "/"); {
	case len(c.Words) == 1:
		offers, lead = c.modelsOf(ctx, s.Models, c.Words[0]), c.Words[0]+"/"
	case len(c.Words) > 1:
	case chosen:
		offers = append(c.readyModels(s.Models), c.modelsOf(ctx, s.Models, provider)...)
	default:
		offers = c.readyModels(s.Models)
		for _, provider := range c.Workspace.Models.Providers(s.Models) {
			// With nothing typed, the whole catalog would bury the rest.
			if known := c.Workspace.Models.Known(provider); typed != "" && known != nil {
				offers = append(offers, known...)
			} else {
				offers = append(offers, model.Offer{Name: provider + "/"})
			}
		}
	}
	seen := map[string]bool{typed: strings.HasSuffix(typed, "/")}
	for _, o := range offers {
		if name := strings.TrimPrefix(o.Name, lead); !seen[name] {
			seen[name] = true
			candidates = append(candidates, event.Candidate{Label: name, Insert: name, Detail: o.Detail})
		}
	}
	return candidates
}

// completionLimit is how long a completion waits for a server.
const completionLimit = 3 * time.Second

// modelsOf asks a provider's server once, when the user has typed its name.
func (c *Call) modelsOf(ctx context.Context, s settings.Models, provider string) []model.Offer {
	if known := c.Workspace.Models.Known(provider); known != nil {
		return known
	}
	c.Release()
	ctx, cancel := context.WithTimeout(ctx, completionLimit)
	defer cancel()
	offers, _ := c.Workspace.Models.Offers(ctx, s, provider) // `/model PROVIDER` says what is wrong.
	return offers
}

func chooseThinking(ctx context.Context, c *Call) (event.Result, error) {
	if len(c.Words) != 1 {
		return event.Result{}, c.Usage()
	}
	client, err := c.Session.OpenModel(ctx, "")
	if err != nil {
		return event.Result{}, err
	}
	info := client.Info()
	level := info.Clamp(c.Words[0])
	text := fmt.Sprintf("Thinking is %s%s.", level, c.fromNextTurn())
	if !strings.EqualFold(level, c.Words[0]) {
		text += fmt.Sprintf(" %s offers: %s.", info.Name, strings.Join(info.Levels, ", "))
	}
	return sayUnless(c.Session.ChooseThinking(level), text)
}

func completeLevel(ctx context.Context, c *Call, typed string) []event.Candidate {
	c.Release()
	ctx, cancel := context.WithTimeout(ctx, completionLimit)
	defer cancel()
	client, err := c.Session.OpenModel(ctx, "")
	if err != nil {
		return nil
	}
	return firstWord(client.Info().Levels...)(ctx, c, typed)
}

func showUsage(_ context.Context, c *Call) (event.Result, error) {
	meter, limits := c.Session.Usage()
	var windows [][]string
	for _, limit := range limits {
		windows = append(windows, []string{limit.Provider + " " + limit.Name, describeLimit(limit)})
	}
	text := cmp.Or(columns(windows), "The provider has reported no rate limits.") + "\n" +
		columns([][]string{describeUsage("Session", meter.Session), describeUsage("Lifetime", meter.Lifetime)})
	if s, _ := c.Folder.Settings(); s.MaxCost > 0 {
		text += fmt.Sprintf("\nThe session stops at $%.2f.", s.MaxCost)
	} else if meter.Session.Input > 0 && meter.Session.Cost == 0 {
		text += "\nThe model is free, or its price is unknown; inputPrice and outputPrice in config.toml give one."
	}
	return event.Result{Text: text, Data: &event.Data{Value: meter}}, nil
}

func describeLimit(l model.Limit) string {
	text := fmt.Sprintf("%d left", l.Remaining)
	if l.Limit > 0 {
		text = fmt.Sprintf("%d of %d left", l.Remaining, l.Limit)
	}
	switch wait := time.Until(l.Reset); {
	case l.Reset.IsZero():
		return text
	case wait <= 0:
		return text + ", and has been reset since"
	default:
		return fmt.Sprintf("%s, resets in %v", text, max(wait.Round(time.Second), time.Second))
	}
}

func describeUsage(name string, u model.Usage) []string {
	return []string{name, fmt.Sprintf("%d input (%d cached)", u.Input, u.Cached), fmt.Sprintf("%d output", u.Output), fmt.Sprintf("$%.4f", u.Cost)}
}
