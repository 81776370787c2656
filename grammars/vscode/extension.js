// Starts `qldsl lsp`, and starts it again when its path is changed.
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

async function start() {
  const command = vscode.workspace.getConfiguration("qldsl").get("path");
  const cwd = vscode.workspace.isTrusted ? undefined : require("os").homedir(); // Windows looks for commands there first
  const server = { command, args: ["lsp"], options: { cwd } };
  client = new LanguageClient("qldsl", "qldsl", server, { documentSelector: [{ language: "world" }] });
  try {
    await client.start();
  } catch {
    vscode.window.showErrorMessage(
      'qldsl did not start. In its checkout, run: pip install ".[lsp]". Then set qldsl.path to the installed command.',
    );
  }
}

async function stop() {
  if (client?.isRunning()) await client.stop();
}

exports.activate = (context) => {
  context.subscriptions.push(
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("qldsl.path") && stop().then(start)),
  );
  return start();
};
exports.deactivate = stop;
