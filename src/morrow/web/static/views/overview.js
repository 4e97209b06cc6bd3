// Notes, use and spend over time; how full the brief is; sync and hosts; the latest changes.

import { barChart, meter } from "../charts.js";
import { fill, h, keepingFocus } from "../dom.js";
import * as parts from "../parts.js";
import { complain, undoAll } from "../receipts.js";
import { call } from "../rpc.js";
import { announceChange, hrefWith, latestOnly } from "../state.js";

const { ago, button, changeLine, counted, hostName, number, panel, withCode } = parts;
const LEVELS = { ok: "green", warning: "amber", problem: "red" };
const tile = (title, ...content) => h("section.tile", h("h2", title), content);
const finding = (level, ...content) => h(`p.finding.${LEVELS[level]}`, content);
const failed = (error) => finding("problem", error.message);

export default async function overviewView(params) {
  const element = h("div.stack");
  const [project, days] = [parts.chosenProject(params), Number(params.days ?? 30)];
  const load = () =>
    Promise.all([
      call("browse/overview", { project, days }),
      call("sync/status").then(syncState, failed),
      call("hosts/status").then(hostStates, failed),
    ]);
  const refresh = latestOnly(load, ([overview, sync, hosts]) => {
    const changes = overview.changes.map((change) =>
      changeLine(change, change.notes.length > 0 && button("Undo", () => undoAll([change.proposal || change.id]))),
    );
    const content = [
      h("div", h("div.bar", h("h1", "Overview"), periodSelect(days)), h("div.tiles", charts(overview.days))),
      h("div.tiles", briefTile(overview.brief, project), tile("Sync", sync), tile("Hosts", hosts)),
      panel("Latest changes", changes.length ? h("ul.rows", changes) : h("p.muted", "Nothing has been saved yet.")),
    ];
    keepingFocus(() => fill(element, content));
  });
  await refresh();
  return { element, refresh };
}

function periodSelect(chosen) {
  const options = [7, 30, 90].map((days) => h("option", { value: days, selected: days === chosen }, `Last ${days} days`));
  const onchange = (event) => (location.hash = hrefWith({ days: event.target.value }));
  return h("select", { "aria-label": "Period", "data-key": "period", onchange }, options);
}

function charts(days) {
  const total = (key) => days.reduce((sum, day) => sum + day[key], 0);
  const chart = (title, key, tone, caption, headline = total(key)) =>
    barChart({ title, tone, caption, headline, format: number, points: days.map((day) => [day.day, day[key]]) });
  const cost = total("cost_usd") ? `, $${total("cost_usd").toFixed(2)} as reported` : "";
  return [
    chart("Notes", "notes", "accent", "in all projects", days.at(-1).notes),
    chart("Use", "given", "teal", "notes given to sessions"),
    chart("Spend", "tokens", "amber", `tokens on dreams${cost}`),
  ];
}

function briefTile({ bytes, limit, notes, left_out: leftOut, text }, project) {
  const full = h("p.readout.grow", h("strong", `${Math.round((bytes / limit) * 100)}%`), h("span.muted", "full"));
  return tile(
    "Brief",
    h("div.buttons", full, parts.projectSelect(project)),
    meter("Brief", bytes, limit),
    parts.facts(`${number(bytes)} of ${number(limit)} bytes`, counted(notes, "note"), `${number(leftOut)} left out`),
    h("details", h("summary", "What a session is given"), h("pre.plain-text", text)),
  );
}

function syncState({ remote, last_success: lastSuccess, failure }) {
  if (!remote) return h("p.muted", withCode("This drive has no remote. `morrow sync --remote URL` joins it to one."));
  const syncNow = () => call("sync/run").catch(complain).then(announceChange);
  return [
    finding(failure ? "problem" : "ok", failure ? withCode(failure) : "In step", lastSuccess && parts.facts(["Synced ", ago(lastSuccess)])),
    h("p.remote", h("code", remote)),
    button("Sync now", syncNow),
  ];
}

function hostStates(findings) {
  if (findings[0].check === "hosts") return h("p.muted", "No coding agent is installed on this machine.");
  return findings.map(({ check, level, detail }) =>
    finding(level, h("span.summary", parts.capitalised(hostName(check))), parts.facts(withCode(detail))),
  );
}
