// The room's page. What members write enters it only as text nodes.

/** @typedef {{seq: number, author: string, kind: string, text: string, time: string, card?: string, via?: string}} Message */
/** @typedef {{token?: string, name: string, language: "en" | "zh", last: number, agents: string[]}} View */

const PAGE = 200;
// The server breaks a stream's silence every 20 seconds.
const SILENCE = 60_000;

const WORDS = {
  en: {
    name: "Your name in this room",
    enter: "Join",
    send: "Send",
    earlier: "Earlier messages",
    hint: "A task, an answer or /help",
    live: "live",
    away: "reconnecting…",
    agent: "agent",
    uninvited: "Open the invitation link from the room’s host.",
    unreachable: "The room cannot be reached. Try again.",
  },
  zh: {
    name: "你在房间里的名字",
    enter: "加入",
    send: "发送",
    earlier: "更早的消息",
    hint: "输入任务、回答或 /help",
    live: "在线",
    away: "正在重连…",
    agent: "智能体",
    uninvited: "请打开房主发来的邀请链接。",
    unreachable: "无法连接房间，请重试。",
  },
};

/** @type {(id: string) => HTMLElement} */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const composer = /** @type {HTMLTextAreaElement} */ (byId("text"));
const messages = byId("messages");
const scroller = byId("scroll");

let words = WORDS.en;
let token = localStorage.getItem("token") ?? "";
let me = "";
/** @type {string[]} */
let agents = [];
// The page shows the messages after `first`, up to and including `last`.
let first = 0;
let last = 0;
// A draft keeps its key until it is stored, so that a second try cannot double it.
let sending = { text: "", key: "" };

class Refusal extends Error {
  /** @param {number} status @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** @type {(error: unknown) => boolean} */
const isUninvited = (error) => error instanceof Refusal && error.status === 401;

/** @type {(path: string, options?: {body?: object, bearer?: string, signal?: AbortSignal}) => Promise<Response>} */
async function call(path, { body, bearer = token, signal = AbortSignal.timeout(SILENCE) } = {}) {
  const response = await fetch(`api/${path}`, {
    method: body ? "POST" : "GET",
    headers: { Authorization: `Bearer ${bearer}`, "Content-Type": "application/json" },
    body: body ? JSON.stringify(body) : null,
    signal,
  });
  if (!response.ok) throw new Refusal(response.status, (await response.json()).error);
  return response;
}

/** Shows a problem, or with none, hides the last. @type {(error?: unknown) => void} */
function report(error) {
  const why = isUninvited(error) ? words.uninvited : error instanceof Refusal ? error.message : words.unreachable;
  byId("problem").textContent = why;
  byId("problem").hidden = !error;
}

/** @type {(language: "en" | "zh") => void} */
function speak(language) {
  words = WORDS[language];
  document.documentElement.lang = language;
  byId("ask-name").textContent = words.name;
  for (const id of /** @type {const} */ (["enter", "send", "earlier"])) byId(id).textContent = words[id];
  composer.placeholder = composer.ariaLabel = words.hint;
}

/** @type {(tag: string, className: string, ...children: (Node | string)[]) => HTMLElement} */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** Sets code apart, and leaves all other Markdown as typed. @type {(text: string) => (Node | string)[]} */
function withCode(text) {
  return text.split(/(?:^|\n)```[\w+-]*\n([^]*?)\n```(?:\n|$)/).flatMap((block, i) => {
    if (i % 2) return [element("pre", "", block)];
    return block.split(/`([^`\n]+)`/).map((span, j) => (j % 2 ? element("code", "", span) : span));
  });
}

/** @type {(message: Message, before: Element | null) => HTMLElement} */
function draw(message, before) {
  const time = new Date(message.time);
  const today = time.toDateString() === new Date().toDateString();
  const when = time.toLocaleString([], today ? { timeStyle: "short" } : { dateStyle: "short", timeStyle: "short" });
  const by = [message.author, message.kind === "agent" ? words.agent : message.via, when].filter(Boolean).join(" · ");
  const text = message.kind === "agent" ? withCode(message.text) : [message.text];
  const article = element("article", "", element("div", "by", by), element("div", "text", ...text));
  article.classList.toggle("own", message.author === me);
  article.classList.toggle("same", before?.firstChild?.textContent === by);
  article.dataset["card"] = message.card ?? "";
  return article;
}

/** @type {(name: string) => void} */
function offerAgent(name) {
  if (agents.includes(name)) return;
  agents = [...agents, name];
  const button = element("button", "", `@${name}`);
  button.onclick = () => {
    composer.value = `@${name} ${composer.value}`;
    composer.focus();
  };
  byId("agents").append(button);
}

/** @type {(arrived: Message[]) => void} */
function show(arrived) {
  const following = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 80;
  for (const message of arrived) {
    messages.append(draw(message, messages.lastElementChild));
    last = message.seq;
    if (message.kind === "agent") offerAgent(message.author);
  }
  if (following || arrived.some((message) => message.author === me)) scroller.scrollTop = scroller.scrollHeight;
}

async function showEarlier() {
  const after = Math.max(0, first - PAGE);
  byId("earlier").hidden = true;
  try {
    /** @type {Message[]} */
    const older = await (await call(`messages?after=${after}&limit=${first - after}`)).json();
    const page = document.createDocumentFragment();
    for (const message of older) page.append(draw(message, page.lastElementChild));
    const below = scroller.scrollHeight - scroller.scrollTop;
    messages.prepend(page);
    scroller.scrollTop = scroller.scrollHeight - below;
    first = after;
  } finally {
    byId("earlier").hidden = first === 0;
  }
}

/** Reads one connection to its end. A phone that wakes starts a new one, since the old may be dead. */
async function listen() {
  const hangUp = new AbortController();
  let watchdog = setTimeout(() => hangUp.abort(), SILENCE);
  document.onvisibilitychange = () => document.hidden || hangUp.abort();
  const { body } = await call(`stream?after=${last}`, { signal: hangUp.signal });
  const reader = /** @type {ReadableStream} */ (body).pipeThrough(new TextDecoderStream()).getReader();
  byId("status").textContent = `${me} · ${words.live}`;
  for (let rest = "", chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    clearTimeout(watchdog);
    watchdog = setTimeout(() => hangUp.abort(), SILENCE);
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop() ?? "";
    show(lines.filter((line) => line.startsWith("data: ")).map((line) => JSON.parse(line.slice(6))));
  }
}

/** @type {(view: View) => Promise<void>} */
async function enter(view) {
  // The invitation leaves the address bar, so that it is not shared by accident.
  history.replaceState(null, "", location.pathname);
  speak(view.language);
  me = view.name;
  first = last = Math.max(0, view.last - PAGE);
  view.agents.forEach(offerAgent);
  byId("join").hidden = true;
  byId("composer").hidden = false;
  byId("earlier").hidden = first === 0;
  for (;;) {
    const error = await listen().catch((/** @type {unknown} */ error) => error);
    byId("status").textContent = isUninvited(error) ? "" : words.away;
    if (isUninvited(error)) throw error;
    await new Promise((resume) => setTimeout(resume, 500 + 1000 * Math.random()));
  }
}

async function join() {
  const body = { name: /** @type {HTMLInputElement} */ (byId("name")).value, kind: "human" };
  /** @type {View} */
  const view = await (await call("join", { body, bearer: location.hash.slice(1) })).json();
  localStorage.setItem("token", (token = view.token ?? ""));
  report();
  await enter(view);
}

async function send() {
  const text = composer.value;
  if (!text.trim()) return;
  if (text !== sending.text) sending = { text, key: crypto.getRandomValues(new Uint32Array(3)).join("-") };
  await call("messages", { body: sending });
  if (text === sending.text) sending = { text: "", key: "" };
  if (composer.value.startsWith(text)) composer.value = composer.value.slice(text.length);
  report();
}

/** @type {(action: () => Promise<void>) => (event: Event) => void} */
const handler = (action) => (event) => {
  event.preventDefault();
  action().catch(report);
};

byId("join").onsubmit = handler(join);
byId("composer").onsubmit = handler(send);
byId("earlier").onclick = handler(showEarlier);
// Keeps a phone's keyboard open.
byId("send").onmousedown = (event) => event.preventDefault();
composer.onkeydown = (/** @type {KeyboardEvent} */ event) => {
  // Enter also picks a word in an input method, which Safari reports only by this code.
  const composing = event.isComposing || event.keyCode === 229;
  if (event.key === "Enter" && !event.shiftKey && !composing && matchMedia("(pointer: fine)").matches)
    handler(send)(event);
};
window.onhashchange = () => location.reload();

speak(navigator.language.startsWith("zh") ? "zh" : "en");
try {
  await enter(await (await call("room")).json());
} catch (error) {
  byId("composer").hidden = true;
  if (isUninvited(error) && location.hash) byId("join").hidden = false;
  else report(error);
}
