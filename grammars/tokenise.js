// Reads {scope, texts} as JSON from stdin, and prints each text's tokens as [text, scopes], as VS Code finds them.
const fs = require("fs");
const path = require("path");
const oniguruma = require("vscode-oniguruma");
const textmate = require("vscode-textmate");

const read = (name) => JSON.parse(fs.readFileSync(path.join(__dirname, name), "utf8"));
const injection = read("world-in-markdown.tmLanguage.json");
const markdown = { scopeName: "text.html.markdown", patterns: [] }; // an empty host for the injection
const grammars = [read("world.tmLanguage.json"), injection, markdown];

const registry = new textmate.Registry({
  onigLib: oniguruma.loadWASM(fs.readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm"))).then(() => oniguruma),
  loadGrammar: async (scope) => grammars.find((grammar) => grammar.scopeName === scope),
  getInjections: (scope) => (scope === markdown.scopeName ? [injection.scopeName] : []),
});

function tokens(grammar, text) {
  let stack = textmate.INITIAL;
  return text.split("\n").flatMap((line) => {
    const result = grammar.tokenizeLine(line, stack);
    stack = result.ruleStack;
    return result.tokens.map((token) => [line.slice(token.startIndex, token.endIndex), token.scopes]);
  });
}

const { scope, texts } = JSON.parse(fs.readFileSync(0, "utf8"));
registry.loadGrammar(scope).then((grammar) => console.log(JSON.stringify(texts.map((text) => tokens(grammar, text)))));
