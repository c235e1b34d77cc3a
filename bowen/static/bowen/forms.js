// Makes every form safe under a double click, a reload and Back, and keeps unsaved edits.
"use strict";

(() => {
  const DOUBLE_CLICK_MS = 500;
  const LAST_PRESS = "bowen.lastPress";
  const rowForm = () => document.querySelector("[name=opened]")?.form;
  const contents = (form) => JSON.stringify([...new FormData(form)].filter(([name]) => name !== "csrfmiddlewaretoken"));

  let sending = false;
  let press = null;
  let asOpened = null; // the contents of the row's form; null when the page came back with errors

  const hasEdits = () => Boolean(rowForm()) && contents(rowForm()) !== asOpened;

  const offline = () => document.getElementById("bw-post").dataset.offline;

  // Logging in replaces the CSRF cookie, so a page that another tab opened before that holds a stale token.
  function renewToken(form) {
    const token = [...document.cookie.matchAll(/(?:^|; )bowen_csrf=(\w+)/g)].at(-1)?.[1];
    if (token && form.elements.csrfmiddlewaretoken) form.elements.csrfmiddlewaretoken.value = token;
  }

  // Why a form sent now would be lost, or "". The request blocks, since a submit cannot wait for a promise.
  function whyNotNow() {
    const { loginCheck, loggedOut } = document.getElementById("bw-post")?.dataset ?? {};
    if (!loginCheck) return "";
    const check = new XMLHttpRequest();
    check.open("HEAD", loginCheck, false);
    try {
      check.send();
    } catch {
      return offline();
    }
    return new URL(check.responseURL).searchParams.has("next") ? loggedOut : "";
  }

  function release() {
    sending = false;
    document.querySelectorAll("[aria-busy]").forEach((button) => button.removeAttribute("aria-busy"));
  }

  // When the server is quick, the second click lands on the next page, on whichever button is there.
  function isSecondClick(click) {
    const last = JSON.parse(sessionStorage.getItem(LAST_PRESS));
    return Boolean(last) && click.at - last.at < DOUBLE_CLICK_MS && Math.hypot(click.x - last.x, click.y - last.y) < 5;
  }

  // Runs a row's button without leaving the page, and shows its outcome above the form that is being edited.
  async function runInPlace(form, button) {
    let page;
    try {
      const reply = await fetch(button.formAction, { method: "POST", body: new URLSearchParams(new FormData(form)) });
      page = new DOMParser().parseFromString(await reply.text(), "text/html");
    } catch {
      return alert(offline());
    } finally {
      release();
    }
    if (!page.querySelector("[name=opened]")) return alert(page.querySelector("[role=alert]")?.textContent ?? page.title);
    for (const id of ["bw-messages", "bw-summary"]) document.getElementById(id).replaceWith(page.getElementById(id));
    const opened = rowForm().elements.opened;
    const values = JSON.parse(opened.value);
    for (const [name, stored] of Object.entries(JSON.parse(page.querySelector("[name=opened]").value))) {
      if (typeof stored === "boolean" && stored !== values[name]) rowForm().elements[name].checked = values[name] = stored;
    }
    opened.value = JSON.stringify(values);
    document.getElementById("bw-messages").scrollIntoView({ block: "center" });
  }

  // A page that answers a POST takes the place of a GET in the history, so that nothing is ever sent again.
  // A part marked data-keep is stored in that entry, and comes back after a reload or Back.
  function settleHistory() {
    const address = document.getElementById("bw-messages")?.dataset.address;
    const kept = document.querySelector("[data-keep]");
    if (address) {
      history.replaceState(kept && { owner: kept.dataset.keep, html: kept.innerHTML }, "", address);
    } else if (kept && history.state?.owner === kept.dataset.keep) {
      kept.innerHTML = history.state.html;
    }
    if (rowForm() && !address) asOpened = contents(rowForm());
  }

  function showFirstError() {
    const field = document.querySelector("#consequences input, #content [aria-invalid=true]");
    (field ?? document.querySelector("#content .errorlist"))?.scrollIntoView({ block: "center" });
    field?.focus({ preventScroll: true });
  }

  // With its options open, the playground's form fills the window.
  function showOutcome() {
    const outcome = document.getElementById("outcome");
    if (outcome?.getBoundingClientRect().top > innerHeight * 0.6) outcome.scrollIntoView({ block: "start" });
  }

  // Searches with a provider as it is typed. The page stays, so nothing that was typed is lost.
  async function tryProvider() {
    const [box, button, shown] = ["try", "try-button", "trial"].map((id) => document.getElementById(id));
    if (button.hasAttribute("aria-busy")) return;
    renewToken(rowForm());
    const body = new URLSearchParams(new FormData(rowForm()));
    body.set("try_id", box.dataset.id);
    for (const name of ["query", "key"]) body.set(`try_${name}`, document.getElementById(`try-${name}`).value);
    button.setAttribute("aria-busy", "true");
    try {
      const reply = await fetch(box.dataset.url, { method: "POST", body });
      const page = new DOMParser().parseFromString(await reply.text(), "text/html");
      shown.replaceChildren(page.getElementById("trial-outcome") ?? page.querySelector("[role=alert]") ?? page.title);
    } catch {
      shown.replaceChildren(offline());
    }
    button.removeAttribute("aria-busy");
    shown.scrollIntoView({ block: "center" });
  }

  function move(button) {
    const item = button.closest("li");
    if (button.dataset.move === "up") item.previousElementSibling?.before(item);
    else item.nextElementSibling?.after(item);
    button.focus();
  }

  document.addEventListener(
    "click",
    (event) => {
      const button = event.target.closest("button, input[type=submit], a");
      press = event.detail ? { at: Date.now(), x: event.clientX, y: event.clientY } : null;
      if (!button) return;
      if (press && isSecondClick(press)) event.preventDefault();
      else if (button.id === "try-button") tryProvider();
      else if (button.dataset.move) move(button);
      else if (button.dataset.confirm && (sending || !confirm(button.dataset.confirm))) event.preventDefault();
    },
    true,
  );

  document.addEventListener("submit", (event) => {
    const form = event.target;
    if (form.getAttribute("method")?.toLowerCase() !== "post" || event.defaultPrevented) return;
    if (sending) return event.preventDefault();
    const obstacle = form.closest("#content") && form.id !== "bw-post" && whyNotNow();
    if (obstacle) {
      event.preventDefault();
      return alert(obstacle);
    }
    sending = true;
    renewToken(form);
    sessionStorage.setItem(LAST_PRESS, JSON.stringify(press));
    event.submitter?.setAttribute("aria-busy", "true"); // a disabled button would not send its name
    if (form.id === "bw-post" && hasEdits()) {
      event.preventDefault();
      runInPlace(form, event.submitter);
    }
  });

  document.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing || !event.target.matches("#try input")) return;
    event.preventDefault(); // it would save the form
    tryProvider();
  });
  document.addEventListener("input", () => sessionStorage.removeItem(LAST_PRESS));
  document.addEventListener("DOMContentLoaded", () => {
    settleHistory();
    showFirstError();
    showOutcome();
  });
  addEventListener("beforeunload", (event) => {
    if (!sending && hasEdits()) event.preventDefault();
  });
  addEventListener("pageshow", (event) => event.persisted && release());
  // The user stopped the page from loading.
  if (window.navigation) navigation.addEventListener("navigateerror", release);
  else addEventListener("keydown", (event) => event.key === "Escape" && release());
})();
