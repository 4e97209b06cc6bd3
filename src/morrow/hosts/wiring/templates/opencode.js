// Managed by Morrow: `morrow setup` rewrites this file, and `morrow setup --remove` deletes it.
// It relays OpenCode's events to `morrow hook opencode`, in the shape of Claude Code's hooks.
import { execFile } from "node:child_process"

const MORROW = ["morrow"]
const HOOK_MILLISECONDS = 30_000
const TURN_END_MILLISECONDS = 3_600_000
const RELAYED_TOOLS = /^(bash|read|write|edit|multiedit|apply_patch|skill|morrow_memory_.*)$/

export const Morrow = async ({ client, directory }) => {
  const sessions = new Map()
  const notesByCall = new Map()

  const tell = (message, duration = 8_000) =>
    client.tui.showToast({ body: { message, variant: "info", duration } }).catch(() => {})

  // A hook that cannot run must not break the session, so any failure is an empty answer.
  const run = (payload, timeout) =>
    new Promise((resolve) => {
      const child = execFile(MORROW[0], [...MORROW.slice(1), "hook", "opencode"], { timeout }, (_, output) =>
        resolve(output),
      )
      child.stdin.on("error", () => {})
      child.stdin.end(JSON.stringify(payload))
    })
      .then(JSON.parse)
      .catch(() => ({}))

  const hook = async (event, id, fields = {}, timeout = HOOK_MILLISECONDS) => {
    const agent_id = sessions.get(id)?.isSubagent ? id : undefined
    const answer = await run({ hook_event_name: event, session_id: id, cwd: directory, agent_id, ...fields }, timeout)
    const untold = sessions.get(id)?.untold
    if (answer.systemMessage) untold ? untold.push(answer.systemMessage) : tell(answer.systemMessage)
    return { ...answer, ...answer.hookSpecificOutput }
  }

  const start = async (id) => {
    const found = await client.session.get({ path: { id } }).catch(() => ({}))
    // A session that cannot be looked up is not taken for the owner's.
    const session = { isSubagent: !found.data || Boolean(found.data.parentID) }
    // A toast that comes before the session's view is drawn behind its messages, so the first ones wait for the turn.
    session.untold = []
    sessions.set(id, session)
    session.brief = hook(session.isSubagent ? "SubagentStart" : "SessionStart", id, { source: "startup" })
    await session.brief
  }

  const endTurn = async (id) => {
    const { decision, reason } = await hook("Stop", id, {}, TURN_END_MILLISECONDS)
    const body = { ...sessions.get(id).settings, parts: [{ type: "text", text: reason, synthetic: true }] }
    if (decision === "block") await client.session.prompt({ path: { id }, body }).catch(() => {})
  }

  return {
    config: async (config) => {
      const server = { type: "local", command: [...MORROW, "mcp", "--host", "opencode"] }
      const command = { template: "/morrow $ARGUMENTS", description: "Your memory: a note, inbox, undo, help" }
      config.mcp = { morrow: server, ...config.mcp }
      config.command = { morrow: command, ...config.command }
    },

    "shell.env": async ({ sessionID }, { env }) => {
      env.OPENCODE_SESSION_ID = sessionID ?? "unknown"
    },

    "chat.message": async ({ sessionID, agent, model }, { message, parts }) => {
      if (!sessions.has(sessionID)) await start(sessionID)
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic)
      if (!typed.length) return
      const answer = await hook("UserPromptSubmit", sessionID, { prompt: typed.map((part) => part.text).join("\n") })
      if (answer.decision === "block") {
        // Throwing is the only way to stop a prompt, and the error that OpenCode then shows would hide the reply.
        setTimeout(() => tell(answer.reason, 30_000), 400)
        throw new Error("Morrow answered this prompt.")
      }
      Object.assign(sessions.get(sessionID), { settings: { agent, model }, interrupted: false })
      const text = answer.additionalContext
      const id = `${parts.at(-1).id}m`
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true })
    },

    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      const brief = await sessions.get(sessionID)?.brief
      if (brief?.additionalContext) system.push(brief.additionalContext)
    },

    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      if (!RELAYED_TOOLS.test(tool)) return
      const answer = await hook("PreToolUse", sessionID, { tool_name: tool, tool_input: args })
      if (answer.permissionDecision === "deny") throw new Error(answer.permissionDecisionReason)
      if (answer.additionalContext) notesByCall.set(callID, answer.additionalContext)
    },

    "tool.execute.after": async ({ tool, sessionID, callID }, result) => {
      if (notesByCall.has(callID)) result.output += `\n${notesByCall.get(callID)}`
      notesByCall.delete(callID)
      if (tool.startsWith("morrow_memory_")) await hook("PostToolUse", sessionID, { tool_name: tool })
    },

    event: async ({ event: { type, properties } }) => {
      const id = properties?.sessionID
      const session = sessions.get(id)
      if (!session) return
      if (type === "session.compacted") session.brief = hook("SessionStart", id, { source: "compact" })
      if (type === "session.error") session.interrupted = true
      if (type === "session.idle" && session.untold) {
        if (session.untold.length) tell(session.untold.join("\n"))
        session.untold = undefined
      }
      if (type === "session.idle" && !session.isSubagent && !session.interrupted) await endTurn(id)
    },

    dispose: async () => {
      await Promise.all([...sessions.keys()].map((id) => hook("SessionEnd", id)))
    },
  }
}
