// Takes the manual's screenshots in real VS Code against the real server; only the model is scripted.
//
//   node scripts/screenshots.mjs FOLDER
import path from "node:path";
import { Editor } from "../test/rig/editor.mjs";
import { calls } from "../test/rig/model.mjs";

const cart = `package shop

// An Item is one line of an order. Prices are in cents.
type Item struct {
	Name     string
	Price    int
	Quantity int
}

// Subtotal is what the items cost before any discount.
func Subtotal(items []Item) int {
	sum := 0
	for _, item := range items {
		sum += item.Price
	}
	return sum
}

// Total takes percent off, rounding to the nearest cent.
func Total(items []Item, percent int) int {
	return Subtotal(items) * (100 - percent) / 100
}
`;

const answer = `There were two faults in \`cart.go:14\`: **quantities were ignored**, and the discount rounded down. Now:

\`\`\`go
Total([]Item{{"pen", 199, 3}}, 10) // 537
\`\`\``;

// Used where they are installed (Debian: fonts-inter, fonts-jetbrains-mono).
const fonts = `<fontconfig><match><test name="family" qual="first"><string>sans-serif</string></test>
<edit name="family" mode="prepend" binding="strong"><string>Inter</string></edit></match></fontconfig>`;

const settings = {
  "editor.fontFamily": "'JetBrains Mono', monospace",
  "editor.fontSize": 13,
  "editor.occurrencesHighlight": "off",
  "breadcrumbs.enabled": false,
  "diffEditor.renderSideBySide": false,
  "diffEditor.renderOverviewRuler": false,
  "window.title": "shop",
  "editor.scrollbar.vertical": "hidden",
};

const editor = new Editor();

async function shoot(name, theme) {
  await editor.colourTheme(theme);
  await editor.page.mouse.move(900, 780);
  await editor.page.waitForTimeout(2000);
  await editor.page.screenshot({ path: path.join(process.argv[2], `vscode-${name}.png`) });
}

async function widen() {
  const { x, width } = await editor.page.locator(".part.sidebar").boundingBox();
  await editor.page.mouse.move(x + width, 400);
  await editor.page.mouse.down();
  await editor.page.mouse.move(520, 400, { steps: 4 });
  await editor.page.mouse.up();
}

async function fix() {
  const edit = (before, after) => ({ name: "edit", args: { path: "cart.go", old_string: before, new_string: after } });
  await editor.turn(
    "Orders with several of one item come out too cheap. Find out why and fix it.",
    calls("read", { path: "cart.go" }, { think: "The total is built from the subtotal, so start there." }),
    {
      calls: [
        edit("item.Price\n", "item.Price * item.Quantity\n"),
        edit("Subtotal(items) * (100 - percent) /", "(Subtotal(items)*(100-percent) + 50) /"),
      ],
    },
    { say: answer },
  );
  await editor.chat.getByRole("button", { name: "Review cart.go" }).click();
  await editor.page.locator(".codelens-decoration a").first().waitFor();
  await shoot("dark", "Dark Modern");
}

async function approve() {
  const step = (text, status) => ({ text, status });
  const items = [
    step("Fix the subtotal and the rounding", "done"),
    step("Push the branch", "active"),
    step("Write the release note", "pending"),
  ];
  await editor.chat.getByRole("button", { name: "Keep all" }).click();
  await editor.open("cart.go");

  await editor.model.script(
    calls("plan", { items }),
    calls("shell", { command: "git push origin fix-totals", needs: "host" }),
  );
  await editor.send("Good. Push it and write the release note.");
  await editor.chat.getByRole("alertdialog").waitFor();
  await shoot("light", "Light Modern");
  await editor.chat.getByRole("button", { name: "Stop" }).click();
  await editor.idle();
}

async function inspect() {
  await editor.send('/memory add --kind decision "Prices are whole cents, never floats"');
  await editor.send('/memory add --kind preference "Write table-driven tests"');
  await editor.send("/memory list");
  await editor.row("whole cents").waitFor();
  await editor.send("/context-window 16000");
  await editor.sees("16");
  await editor.send("/context");
  await editor.chat.getByRole("figure").waitFor();
  await shoot("context", "Dark Modern");
  await editor.toggleView("Memory");
  await editor.model.script({
    say: "Integer division rounds down. Adding half the divisor first, `50`, makes it round to the **nearest** cent.",
  });
  await editor.send("/btw why add 50?");
  await editor.chat.getByRole("dialog").getByText("nearest").waitFor();
  await shoot("btw", "Default High Contrast");
}

try {
  const files = {
    "cart.go": cart,
    "AGENTS.md": "Run gofmt before you finish.\n",
    "../home/.config/fontconfig/fonts.conf": fonts,
  };
  await editor.start({ files, settings, view: { viewport: { width: 1200, height: 860 }, deviceScaleFactor: 1.5 } });
  await editor.trust();
  await editor.showChat();
  await widen();
  await fix();
  await approve();
  await inspect();
} finally {
  await editor.stop();
}
