// The page's side of browser.py: it keeps the tab's token, saves downloads, and reports clicks.

const REACH = { mouse: 12, touch: 24 }; // pixels from a mark that still count as a click on it
const STEADY = 6; // pixels that a pointer may move without making a drag

const begun = new Set(), fetched = []; // downloads, by their secrets
let send, shownNotice;

export default function ({ data, setStateValue }) {
  if (data.painting) return afterPaint(() => setStateValue("painted", data.painting));
  if (!send) listen();
  // Streamlit reports only changes, so each message is made unlike the last.
  send = (name, value) => setStateValue(name, { value, at: Math.random() });
  if (data.asking) {
    const tab = stored(() => sessionStorage.getItem("arm-dash")) ?? "{}";
    const lastTab = stored(() => localStorage.getItem("arm-dash"));
    send("hello", { to: data.token, lastTab, ...JSON.parse(tab) });
    return;
  }
  const { token, saved } = data;
  stored(() => localStorage.setItem("arm-dash", token));
  stored(() => sessionStorage.setItem("arm-dash", JSON.stringify({ token, saved })));
  const draft = stored(() => sessionStorage.getItem("arm-dash-draft"));
  if (draft) {
    sessionStorage.removeItem("arm-dash-draft");
    typeAgain(...JSON.parse(draft));
  }
  data.files.filter(({ secret }) => !begun.has(secret)).forEach(save);
  if (data.notice && data.notice !== shownNotice)
    document.querySelector("[data-testid=stMain]").scrollTo(0, 0);
  shownNotice = data.notice;
}

// A table that is new to the page takes a few frames. A hidden tab paints none, hence the timeout.
function afterPaint(act) {
  (window.requestIdleCallback ?? setTimeout)(act, window.requestIdleCallback ? { timeout: 200 } : 50);
}

// A browser may be set to refuse storage. The page then works, but starts afresh on a reload.
function stored(use) {
  try {
    return use();
  } catch {
    return null;
  }
}

async function save({ url, name, secret }) {
  begun.add(secret);
  const response = await fetch(url).catch(() => null);
  if (!response?.ok) return begun.delete(secret); // the next run offers it again
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await response.blob());
  link.download = name;
  link.click();
  setTimeout(URL.revokeObjectURL, 60_000, link.href);
  fetched.push(secret);
  send("fetched", fetched);
}

function typingIn() {
  return document.activeElement?.matches("input:not([role])") ? document.activeElement : null;
}

// Boxes appear a little after the run that sends them, so this looks for a few seconds.
function typeAgain(widget, text, tries = 50) {
  const box = document.querySelector(`[class*="${widget}"] input`);
  if (!box) return tries && setTimeout(typeAgain, 100, widget, text, tries - 1);
  if (box.value === text) return;
  // React takes no notice of a value that is set in the usual way.
  Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set.call(box, text);
  box.dispatchEvent(new Event("input", { bubbles: true }));
  setTimeout(commit, 0, box);
}

function commit(box) {
  box?.dispatchEvent(new FocusEvent("focusout", { bubbles: true }));
}

function listen() {
  // A box sends its text when it loses the focus, which neither Esc nor a reload brings about.
  addEventListener("keydown", (event) => {
    const box = event.key === "Escape" && event.isTrusted && typingIn();
    if (!box) return;
    event.stopPropagation(); // the drawer must outlast the sending
    const drawer = box.closest("[role=dialog]"); // the box itself may have been replaced by then
    commit(box);
    setTimeout(() => (drawer ?? box).dispatchEvent(new KeyboardEvent("keydown", event)), 50);
  }, true);
  addEventListener("beforeunload", () => {
    const box = typingIn();
    const widget = box?.closest("[class*=st-key-]")?.className.match(/st-key-\S+-(?=\d+( |$))/);
    const draft = widget ? JSON.stringify([widget[0], box.value]) : "";
    stored(() => sessionStorage.setItem("arm-dash-draft", draft));
  });

  // Plotly's own clicks go by what was last hovered over, which on a touch screen is the last tap.
  let press;
  addEventListener("pointerdown", (event) => {
    const chart = event.target.closest?.(".main-svg") && event.target.closest(".js-plotly-plot");
    press = chart && !event.button && { chart, x: event.clientX, y: event.clientY };
    if (!press) return;
    chart.removeListener("plotly_selected", sendBox);
    chart.on("plotly_selected", sendBox);
    // Found now, since a value typed just before may have redrawn the chart by the release.
    press.rule = ruleAt(press, REACH[event.pointerType] ?? REACH.mouse);
  }, true);
  addEventListener("pointerup", (event) => {
    const isSteady = press && Math.hypot(event.clientX - press.x, event.clientY - press.y) <= STEADY;
    if (isSteady && press.rule) send("rule", press.rule);
    press = null;
  }, true);
}

function sendBox(selection) {
  if (selection?.range) send("box", [selection.range.x, selection.range.y]);
}

// Of marks equally near, the last is drawn on top, and is the one that the hover text describes.
function ruleAt({ chart, x, y }, reach) {
  let rule, nearest = Infinity;
  for (const mark of chart.querySelectorAll(".cartesianlayer .point")) {
    const box = mark.getBoundingClientRect();
    const across = mark.closest(".barlayer")
      ? Math.max(box.left - x, x - box.right, 0)
      : x - (box.left + box.right) / 2;
    const distance = Math.hypot(across, y - (box.top + box.bottom) / 2);
    const marks = mark.closest(".trace").__data__;
    const isNear = distance <= Math.min(nearest, Math.max(reach, box.height / 2));
    const its = isNear && marks[0].trace.customdata?.[marks.indexOf(mark.__data__)];
    if (its) [rule, nearest] = [its, distance];
  }
  return rule;
}
