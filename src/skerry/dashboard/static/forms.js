// Fields that depend on each other, searches in their options, and uploads. The server checks everything again.

const form = document.querySelector("[data-form]");

const TYPING_MS = 200;

const parse = (html) => new DOMParser().parseFromString(html, "text/html");
const post = (body, signal) => fetch(location.href, { method: "POST", body, signal, headers: { "X-Refresh": "1" } });
let checking = new AbortController();

function hasTag(name, tag) {
  const chosen = form.querySelectorAll(`[data-name="${name}"] :checked[data-tags]`);
  return [...chosen].some((each) => JSON.parse(each.dataset.tags).includes(tag));
}

// Replace a field's options or remarks, and keep the user's place in them.
function replacePart(old, fresh) {
  if (old.innerHTML === fresh.innerHTML && old.value === fresh.value) return;
  const focused = old.contains(document.activeElement) && document.activeElement.value;
  for (const each of fresh.querySelectorAll("details")) each.open = old.querySelector("details")?.open;
  for (const each of fresh.querySelectorAll("[autofocus]")) each.autofocus = false;
  const value = fresh.value;
  old.replaceChildren(...fresh.childNodes);
  if (old.matches("select")) old.value = value;
  else if (focused) [...old.querySelectorAll("input")].find((each) => each.value === focused)?.focus();
}

// The server says which options match the searches, and which of them the API would refuse.
async function check(changed) {
  checking.abort();
  const { signal } = (checking = new AbortController());
  form.ariaBusy = "true";
  try {
    if (changed.type === "search") await new Promise((go) => setTimeout(go, TYPING_MS));
    const body = new URLSearchParams(new FormData(form));
    for (const each of form.querySelectorAll("[type=password]")) body.delete(each.name);
    body.set("_check", changed.name);
    const page = parse(await (await post(body, signal)).text());
    for (const fresh of page.querySelectorAll("[data-part]")) {
      replacePart(form.querySelector(`[data-part="${fresh.dataset.part}"]`), fresh);
    }
    reveal();
  } catch {
    // The options stay as they were, and the API has the last word.
  }
  if (!signal.aborted) form.ariaBusy = "false";
}

function reveal() {
  for (const field of form.querySelectorAll("[data-only-with]")) {
    field.hidden = !hasTag(...JSON.parse(field.dataset.onlyWith));
    // A hidden field must not be required, nor be sent. A disabled fieldset does that for its boxes.
    const controls = field.matches("fieldset") ? [field] : field.querySelectorAll("input, select, textarea");
    for (const control of controls) control.disabled = field.hidden;
  }
}

function showErrors(texts) {
  form.querySelectorAll("[data-error]").forEach((place, index) => {
    place.textContent = texts[index] ?? "";
    place.hidden = !place.textContent;
  });
}

function send(url, file, onProgress) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest(); // `fetch` does not report progress.
    request.open("PUT", url);
    request.setRequestHeader("X-CSRF-Token", form.elements.csrf.value);
    request.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    request.onload = () => (request.status < 300 ? resolve() : reject(new Error(request.responseText)));
    request.onerror = () => reject(new Error("The connection broke during the upload."));
    request.send(file);
  });
}

// The form makes the resource, and the file follows. A reload would make the user choose it again.
async function upload(input) {
  const meter = form.querySelector("[data-upload]");
  const reply = await post(new URLSearchParams(new FormData(form)));
  if (reply.status === 422) {
    const page = parse(await reply.text());
    return showErrors([...page.querySelectorAll("[data-error]")].map((each) => each.textContent));
  }
  if (!reply.ok || reply.url.includes("/sign-in")) return location.reload();
  meter.hidden = false;
  await send(`${reply.url}/file`, input.files[0], (done) => {
    meter.lastElementChild.value = done;
    meter.firstElementChild.textContent = done < 1 ? `Uploading: ${Math.floor(done * 100)}%` : "Checking…";
  }).finally(() => (meter.hidden = true));
  location.assign(reply.url);
}

async function submit(event) {
  const button = form.querySelector("button.primary");
  const input = form.querySelector("[type=file]");
  button.disabled = true; // A second click would make a second resource.
  if (!input) return;
  event.preventDefault();
  showErrors([]);
  await upload(input).catch((error) => {
    const place = input.closest(".field").querySelector("[data-error]");
    Object.assign(place, { textContent: error.message, hidden: false });
  });
  button.disabled = false;
}

if (form) {
  const hasChoices = form.querySelector("[data-part]");
  form.addEventListener("input", ({ target }) => target.type === "search" && check(target));
  form.addEventListener("change", ({ target }) => {
    reveal();
    if (hasChoices && target.matches("select, [type=radio], [type=checkbox], [type=number]")) check(target);
  });
  form.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && event.target.type === "search") event.preventDefault();
  });
  form.addEventListener("submit", submit);
  addEventListener("pageshow", () => {
    form.querySelector("button.primary").disabled = false;
    reveal();
  });
  reveal();
}
