// Managed by Morrow: `morrow setup` rewrites this file, and `morrow setup --remove` deletes it.
// It relays OpenCode's events to `morrow hook opencode`, in the shape of Claude Code's hooks.
import { execFile, spawn } from "node:child_process"
import { createInterface } from "node:readline"
import { setTimeout as after } from "node:timers/promises"

const MORROW = ["morrow"]
const HOOK_MILLISECONDS = 30_000
const TURN_END_MILLISECONDS = 3_600_000
const RELAYED_TOOLS = /^(bash|read|write|edit|multiedit|apply_patch|skill|morrow_memory_.*)$/
const STREAMED_EVENTS = /^(UserPromptSubmit|PreToolUse|PostToolUse|PostToolUseFailure)$/
// A prompt that may be a command must run only once, so it is never sent where it might be sent again.
const MAY_BE_COMMAND = /^\W{0,3}[#＃/$]/

const answerAlone = (payload, timeout) =>
  new Promise((resolve) => {
    const child = execFile(MORROW[0], [...MORROW.slice(1), "hook", "opencode"], { timeout }, (_, output) =>
      resolve(output),
    )
    child.stdin.on("error", () => {})
    child.stdin.end(JSON.stringify(payload))
  })

// One process that keeps the search model loaded. What it leaves unanswered is rejected.
const openStream = () => {
  const waiting = []
  const child = spawn(MORROW[0], [...MORROW.slice(1), "hook", "opencode", "--stream"], {
    stdio: ["pipe", "pipe", "ignore"],
  })
  const stream = {
    isOpen: true,
    close: () => {
      stream.isOpen = false
      child.kill()
      for (const { reject } of waiting.splice(0)) reject()
    },
    answer: (payload, timeout) => {
      const timer = setTimeout(stream.close, timeout)
      child.stdin.write(`${JSON.stringify(payload)}\n`)
      return new Promise((resolve, reject) => waiting.push({ resolve, reject })).finally(() => clearTimeout(timer))
    },
  }
  createInterface({ input: child.stdout }).on("line", (line) => waiting.shift()?.resolve(line))
  child.on("error", stream.close).on("close", stream.close)
  child.stdin.on("error", stream.close)
  return stream
}

export const Morrow = async ({ client, directory }) => {
  const sessions = new Map()
  const notesByCall = new Map()

  const tell = (message, duration = 8_000) =>
    client.tui.showToast({ body: { message, variant: "info", duration } }).catch(() => {})

  let stream

  // A hook that cannot run must not break the session, so any failure is an empty answer.
  const run = async (payload, timeout) => {
    const alone = () => answerAlone(payload, timeout)
    try {
      if (!STREAMED_EVENTS.test(payload.hook_event_name) || MAY_BE_COMMAND.test(payload.prompt ?? ""))
        return JSON.parse(await alone())
      if (!stream?.isOpen) stream = openStream()
      return JSON.parse(await stream.answer(payload, timeout).catch(alone))
    } catch {
      return {}
    }
  }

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
    const session = sessions.get(id)
    session.ending = hook("Stop", id, { last_assistant_message: session.reply }, TURN_END_MILLISECONDS)
    session.reply = undefined
    const { decision, reason } = await session.ending
    const body = { ...session.settings, parts: [{ type: "text", text: reason, synthetic: true }] }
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
      const answer = await hook("PreToolUse", sessionID, { tool_name: tool, tool_input: args, tool_use_id: callID })
      if (answer.permissionDecision === "deny") throw new Error(answer.permissionDecisionReason)
      if (answer.additionalContext) notesByCall.set(callID, answer.additionalContext)
    },

    "tool.execute.after": async ({ tool, sessionID, callID, args }, result) => {
      const call = { tool_name: tool, tool_input: args, tool_use_id: callID, error: result.output }
      const afterFailure = result.metadata?.exit ? await hook("PostToolUseFailure", sessionID, call) : {}
      if (notesByCall.has(callID)) result.output += `\n${notesByCall.get(callID)}`
      if (afterFailure.additionalContext) result.output += `\n${afterFailure.additionalContext}`
      notesByCall.delete(callID)
      if (tool.startsWith("morrow_memory_")) await hook("PostToolUse", sessionID, { tool_name: tool })
    },

    "experimental.text.complete": async ({ sessionID }, { text }) => {
      if (sessions.has(sessionID)) sessions.get(sessionID).reply = text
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
      stream?.close()
      // `opencode run` exits without waiting for the turn's end, which sends what was saved to the remote.
      const endings = Promise.all([...sessions.values()].map(({ ending }) => ending))
      await Promise.race([endings, after(HOOK_MILLISECONDS, undefined, { ref: false })])
      await Promise.all([...sessions.keys()].map((id) => hook("SessionEnd", id)))
    },
  }
}
