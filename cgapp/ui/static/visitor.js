// Keeps this tab's token, and hands it back to a server session that does not know the tab yet.
const NAME = "cgapp_token";

export default function ({ data, setStateValue }) {
  let kept = "";
  try {
    kept = sessionStorage.getItem(NAME) ?? "";
    if (data.token && (data.settled || !kept || kept === data.token)) {
      sessionStorage.setItem(NAME, data.token);
      document.cookie = "cgapp_returning=1; path=/; SameSite=Strict";
      return;
    }
  } catch {
    if (data.token) return; // storage is switched off, so a refresh starts afresh
  }
  setStateValue("kept", { token: kept, asked: Date.now() });
}
