// Four things about the page as a whole that Streamlit leaves undone. They are set up once.

// The first click of a double click may change what lies under the pointer, and the second would then press that.
function ignoreSecondClicks() {
  let wasOnce = false;
  addEventListener("click", (event) => {
    if (event.detail <= 1) wasOnce = !!event.target.closest?.("[data-testid=stButton]:not(.st-key-history *)");
    else if (wasOnce) event.stopPropagation();
  }, true);
}

// Undo and Redo may have too little room for what they stand for.
function showWholeLabel({ target }) {
  const button = target.closest?.(".st-key-history button");
  if (button) button.title = button.querySelector("p")?.textContent ?? "";
}

// A message that appears outside the window floats at the window's foot instead, until it is clicked.
function floatUnseenMessages() {
  for (const message of document.querySelectorAll("[class*=st-key-alert_]")) {
    const key = message.className.match(/st-key-alert_\S+/)[0];
    const box = message.getBoundingClientRect();
    if (message.dataset.placed === key || !message.textContent || !box.height) continue;
    const header = document.querySelector("[data-testid=stHeader]")?.getBoundingClientRect().bottom ?? 0;
    message.dataset.placed = key;
    message.toggleAttribute("data-floating", box.top < header || box.bottom > innerHeight);
    message.onclick = () => message.removeAttribute("data-floating");
  }
}

// Streamlit's own words ask about the internet, or say to run a script that the visitor does not have.
function rewordLostConnection(words) {
  if (document.querySelector("[data-test-connection-state=CONNECTED]")) return;
  const [title, body] = document.querySelectorAll("[role=dialog] > h2, [role=dialog] > h2 + div");
  if (title?.textContent !== "Connection error" || body.querySelector(".lost-connection")) return;
  body.append(Object.assign(document.createElement("p"), { className: "lost-connection", textContent: words }));
}

export default function ({ data }) {
  if (globalThis.cgappPage) return;
  globalThis.cgappPage = new MutationObserver(() => {
    floatUnseenMessages();
    rewordLostConnection(data.lost);
  });
  globalThis.cgappPage.observe(document.body, { childList: true, subtree: true, characterData: true });
  ignoreSecondClicks();
  addEventListener("mouseover", showWholeLabel);
}
