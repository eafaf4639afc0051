// What every page does: it keeps itself up to date, tells times, copies, and switches the theme.

const BUSY_MS = 700;
const CALM_MS = 3000;
const PATIENCE_MS = 30000;
const UNITS = [["day", 86400], ["hour", 3600], ["minute", 60]];

const main = document.querySelector("main");
const sources = new Map([...main.children].map((part) => [part.id, part.outerHTML]));
const toggled = new Map(); // The <details> that the user has opened or closed.
const relative = new Intl.RelativeTimeFormat("en");
let isPressing = false;
let isLeaving = false; // A form has been sent.

function tellTimes() {
  for (const time of document.querySelectorAll("time")) {
    const moment = new Date(time.dateTime);
    const age = (Date.now() - moment) / 1000;
    const [unit, length] = UNITS.find(([, seconds]) => Math.abs(age) >= seconds) ?? [];
    const near = age < -CALM_MS / 1000 ? "within a minute" : "just now";
    const text = unit ? relative.format(-Math.trunc(age / length), unit) : near;
    if (time.textContent !== text) time.textContent = text;
    time.title = moment.toLocaleString();
  }
}

// Replace a part of the page, and keep the user's place in it.
function replace(old, fresh) {
  const controls = (part) => [...part.querySelectorAll("a, button, summary, [tabindex]")];
  const name = (each) => each.href ?? each.closest("details")?.id ?? each.tagName;
  const focused = old.contains(document.activeElement) && document.activeElement;
  const alike = (part) => controls(part).filter((each) => name(each) === name(focused));
  const position = focused ? alike(old).indexOf(focused) : -1;
  const log = old.querySelector(".console");
  const scrolledBack = log && log.scrollTop + log.clientHeight < log.scrollHeight - 8;
  const top = scrolledBack ? log.scrollTop : Number.MAX_SAFE_INTEGER;
  for (const each of fresh.querySelectorAll("details")) each.open = toggled.get(each.id) ?? each.open;
  old.replaceWith(fresh);
  fresh.querySelector(".console")?.scrollTo(0, top);
  if (focused) (alike(fresh)[position] ?? main).focus({ preventScroll: true });
}

function update(freshMain) {
  const parts = [...freshMain.children];
  const selection = getSelection();
  for (const old of [...main.children]) if (!parts.some((each) => each.id === old.id)) old.remove();
  parts.forEach((fresh, index) => {
    const old = document.getElementById(fresh.id);
    const isSelected = old && !selection.isCollapsed && old.contains(selection.anchorNode);
    const isTyping = old?.querySelector("input:focus");
    if (old && (isSelected || isTyping || sources.get(fresh.id) === fresh.outerHTML)) return;
    sources.set(fresh.id, fresh.outerHTML);
    if (old) replace(old, fresh);
    else main.insertBefore(fresh, main.children[index] ?? null);
  });
}

async function refresh() {
  const reply = await fetch(location.href, { headers: { "X-Refresh": "1" } });
  if (reply.redirected) return location.replace(reply.url); // The session has ended.
  const scope = reply.headers.get("X-Scope") ?? document.body.dataset.scope;
  const isSuperseded = scope !== document.body.dataset.scope;
  document.getElementById("superseded").hidden = !isSuperseded;
  if (isSuperseded) return;
  if (reply.status === 404 && main.dataset.whenGone) return location.replace(main.dataset.whenGone);
  if (reply.status === 403 || reply.status === 404) return location.reload(); // That page says why.
  if (!reply.ok) throw new Error(reply.statusText);
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  if (!isPressing) update(page.querySelector("main")); // Or the click would be lost.
}

async function keepFresh() {
  const offline = document.getElementById("offline");
  for (;;) {
    await new Promise((go) => setTimeout(go, main.querySelector(".busy") ? BUSY_MS : CALM_MS));
    if (document.hidden || isLeaving) continue;
    offline.hidden = await refresh().then(() => true, () => false);
    tellTimes();
  }
}

async function copy(button) {
  try {
    await navigator.clipboard.writeText(button.dataset.copy);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 1500);
  } catch {
    const code = button.previousElementSibling; // Browsers offer the clipboard only on a secure origin.
    code.textContent = button.dataset.copy;
    getSelection().selectAllChildren(code);
  }
}

function switchTheme() {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
  const scope = `path=${document.body.dataset.base}; max-age=31536000; samesite=lax`;
  document.cookie = `skerry_theme=${root.dataset.theme}; ${scope}`;
}

function closeMenus(except) {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (!menu.contains(except)) toggled.set(menu.id, (menu.open = false));
  }
}

// A guest's console takes every key, the Tab key too.
function letOut(frame) {
  const leave = (event) => {
    if (!(event.ctrlKey && event.key === "]")) return;
    event.stopImmediatePropagation();
    document.querySelector("h1").focus();
  };
  const listen = () => frame.contentWindow.addEventListener("keydown", leave, true);
  frame.addEventListener("load", listen);
  listen();
}

document.querySelectorAll("iframe").forEach(letOut);
addEventListener("keydown", ({ key, target }) => {
  if (key !== "Escape") return;
  target.closest(".menu")?.firstElementChild.focus();
  closeMenus(null);
});
main.addEventListener("pointerdown", (event) => (isPressing = event.button === 0));
for (const name of ["pointerup", "pointercancel"]) addEventListener(name, () => (isPressing = false));
addEventListener("click", ({ target }) => {
  const details = target.closest("summary")?.parentElement;
  if (details) toggled.set(details.id, !details.open);
  closeMenus(target);
  if (target.closest("[data-copy]")) copy(target.closest("[data-copy]"));
  if (target.closest("[data-theme-switch]")) switchTheme();
  target.closest("[data-dismiss]")?.parentElement.remove();
});

// A second click would repeat the request, perhaps with a session that the first has ended.
addEventListener("submit", (event) => {
  if (isLeaving) event.preventDefault();
  if (event.defaultPrevented || event.target.method !== "post") return;
  isLeaving = true;
  setTimeout(() => (isLeaving = false), PATIENCE_MS); // The user may have stopped the request.
});
addEventListener("pageshow", () => (isLeaving = false));

tellTimes();
document.querySelector(".console")?.scrollTo(0, Number.MAX_SAFE_INTEGER);
if ("live" in main.dataset) keepFresh();
