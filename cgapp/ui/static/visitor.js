// Keeps this tab's and this browser's tokens, and hands them back to a server session that does not know them yet.
const HOMES = { token: "sessionStorage", analysis: "sessionStorage", browser: "localStorage" };
const YEAR = 365 * 24 * 3600;

function kept() {
  try {
    return Object.fromEntries(Object.entries(HOMES).map(([name, home]) => [name, window[home].getItem(`cgapp_${name}`)]));
  } catch {
    return null; // storage is switched off, so a refresh starts afresh
  }
}

export default function ({ data, setStateValue }) {
  const answer = () => setStateValue("kept", { ...kept(), question: data.question, asked: Date.now() });
  const own = kept();
  const isOther = ["token", "browser"].some((name) => own?.[name] && own[name] !== data[name]);
  if (!data.token || (isOther && !data.settled)) answer();
  else if (own) {
    for (const [name, home] of Object.entries(HOMES)) window[home].setItem(`cgapp_${name}`, data[name]);
    document.cookie = `cgapp_returning=1; path=/; SameSite=Strict; max-age=${YEAR}`;
  }

  // After a long outage the page gets a new session but is not run in it, and the visitor's next click would be lost.
  const app = document.querySelector("[data-test-connection-state]");
  globalThis.cgappReconnection?.disconnect();
  globalThis.cgappReconnection = new MutationObserver(() => app.dataset.testConnectionState === "CONNECTED" && answer());
  if (app) globalThis.cgappReconnection.observe(app, { attributeFilter: ["data-test-connection-state"] });
}
