// Fields that depend on each other, and uploads. The server checks everything again.

const form = document.querySelector("[data-form]");

const choicesIn = (field) => [...field.querySelectorAll("option, input")].filter((each) => each.value);
const chosenIn = (field) => choicesIn(field).filter((each) => each.selected || each.checked);
const allows = (type, zone) => !type.dataset.zones || JSON.parse(type.dataset.zones).includes(zone.value);

function hasTag(name, tag) {
  const chosen = chosenIn(form.querySelector(`[data-name="${name}"]`));
  return chosen.some((each) => JSON.parse(each.dataset.tags).includes(tag));
}

function offer(choice, isOffered) {
  choice.disabled = !isOffered;
  (choice.closest(".choices label") ?? choice).hidden = !isOffered;
}

// Choosing a type narrows the zones, and choosing a zone narrows the types.
function narrow() {
  const types = form.querySelector("[data-narrows=type]");
  const zones = form.querySelector("[data-narrows=zone]");
  if (!(types && zones)) return;
  for (const type of choicesIn(types)) {
    const isWithin = !types.dataset.within || hasTag(types.dataset.within, type.value);
    type.checked &&= isWithin;
    const fits = isWithin && chosenIn(zones).every((zone) => allows(type, zone));
    offer(type, type.selected || type.checked || fits);
  }
  for (const zone of choicesIn(zones)) {
    offer(zone, zone.selected || chosenIn(types).every((type) => allows(type, zone)));
  }
}

function reveal() {
  for (const field of form.querySelectorAll("[data-only-with]")) {
    field.hidden = !hasTag(...JSON.parse(field.dataset.onlyWith));
    for (const control of field.querySelectorAll("input, select")) control.disabled = field.hidden;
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
  const reply = await fetch(location.href, {
    method: "POST",
    body: new URLSearchParams(new FormData(form)),
    headers: { "X-Refresh": "1" },
  });
  if (reply.status === 422) {
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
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
  const adjust = () => (narrow(), reveal());
  form.addEventListener("change", adjust);
  form.addEventListener("submit", submit);
  addEventListener("pageshow", () => {
    form.querySelector("button.primary").disabled = false;
    adjust();
  });
  adjust();
}
