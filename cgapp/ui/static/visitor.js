// Keeps this tab's token, and hands it back to a server session that does not know the tab yet.
const NAME = "cgapp_token";

function kept() {
  try {
    return sessionStorage.getItem(NAME) ?? "";
  } catch {
    return null; // storage is switched off, so a refresh starts afresh
  }
}

export default function ({ data, setStateValue }) {
  const answer = () => setStateValue("kept", { token: kept() ?? "", asked: Date.now() });
  if (!data.token || !(data.settled || !kept() || kept() === data.token)) answer();
  else if (kept() !== null) {
    sessionStorage.setItem(NAME, data.token);
    document.cookie = "cgapp_returning=1; path=/; SameSite=Strict";
  }

  // After a long outage the page gets a new session but is not run in it, and the visitor's next click would be lost.
  const app = document.querySelector("[data-test-connection-state]");
  globalThis.cgappReconnection?.disconnect();
  globalThis.cgappReconnection = new MutationObserver(() => app.dataset.testConnectionState === "CONNECTED" && answer());
  if (app) globalThis.cgappReconnection.observe(app, { attributeFilter: ["data-test-connection-state"] });
}
