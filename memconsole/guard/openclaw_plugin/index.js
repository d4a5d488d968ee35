// Passes OpenClaw's events to `memconsole hook openclaw`, which decides.
import { execFile } from "node:child_process";

// OpenClaw blocks a tool call whose hook times out or throws, so the command is given up first.
const WAIT_MS = 30_000;
const MARGIN_MS = 5_000;
// The nightly rewrite has no hook, so the files are also compared this often.
const COMPARE_SECONDS = 60;

// What the agent of each workspace has yet to be told. OpenClaw may register a plugin more than once in a process.
const untold = (globalThis[Symbol.for("memconsole.untold")] ??= new Map());

function ask(command, event, timeout) {
  return new Promise((resolve) => {
    const child = execFile(command[0], command.slice(1), { timeout }, (error, output) => {
      try {
        if (error) throw error;
        resolve(JSON.parse(output));
      } catch (failure) {
        resolve({ notice: `memconsole's guard failed, and checked nothing. ${failure.message}` });
      }
    });
    child.stdin.on("error", () => {}); // the callback reports a command that has gone
    child.stdin.end(JSON.stringify(event));
  });
}

export default {
  id: "memconsole",
  name: "memconsole",
  register(api) {
    const { command = ["memconsole", "hook", "openclaw"], compareSeconds = COMPARE_SECONDS } = api.pluginConfig ?? {};
    const workspaceOf = (agentId) => api.runtime.agent.resolveAgentWorkspaceDir(api.config, agentId ?? "main");

    async function guard(hook, workspaceDir, details, timeout) {
      const reply = await ask(command, { hook, workspaceDir, ...details }, timeout);
      const earlier = untold.get(workspaceDir) ?? "";
      if (reply.notice && !earlier.includes(reply.notice)) {
        api.logger.warn(reply.notice);
        untold.set(workspaceDir, `${earlier}\n${reply.notice}`.trim());
      }
      return reply;
    }

    api.on(
      "before_tool_call",
      async ({ toolName, params }, context) => {
        const { entries, defaults } = api.config.agents ?? {};
        const details = { toolName, params, cwd: entries?.[context.agentId ?? "main"]?.cwd ?? defaults?.cwd };
        const reply = await guard("before_tool_call", workspaceOf(context.agentId), details, WAIT_MS);
        return reply.block ? { block: true, blockReason: reply.blockReason } : undefined;
      },
      { matcher: ["write", "edit", "apply_patch"], timeoutMs: WAIT_MS + MARGIN_MS },
    );

    // OpenClaw does not let a turn that has run a command be revised, so what the shell lost is told in the next.
    api.on(
      "before_prompt_build",
      async (_, context) => {
        const workspace = workspaceOf(context.agentId);
        await guard("compare", workspace, {}, WAIT_MS);
        const notice = untold.get(workspace);
        untold.delete(workspace);
        return notice ? { prependContext: `Tell the user: ${notice}` } : undefined;
      },
      { timeoutMs: WAIT_MS + MARGIN_MS },
    );

    let timer;
    let isStopped = false;
    async function compareAll() {
      const agents = Object.keys(api.config.agents?.entries ?? {});
      for (const workspace of new Set((agents.length ? agents : ["main"]).map(workspaceOf))) {
        await guard("compare", workspace, {}, WAIT_MS);
      }
      if (!isStopped) timer = setTimeout(compareAll, compareSeconds * 1000).unref();
    }
    api.registerService({
      id: "memconsole",
      start() {
        isStopped = false;
        void compareAll();
      },
      stop() {
        isStopped = true;
        clearTimeout(timer);
      },
    });
  },
};
