// Each script passes the typed words to `davit completion SHELL --`, so it needs no renewing after an upgrade. The
// answer is a line that says `words`, `files` or `folders`, then a line for each word: the word, a tab, a description.
// No script evaluates the answer, because names come from the server.

const bash = `# In ~/.bashrc: eval "$(davit completion bash)"
_davit() {
  local kind word description
  COMPREPLY=()
  {
    IFS= read -r kind
    while IFS=$'\\t' read -r word description; do
      printf -v word %q "$word"
      COMPREPLY+=("$word")
    done
  } < <(davit completion bash -- "\${COMP_WORDS[@]:0:COMP_CWORD}" "\${COMP_WORDS[COMP_CWORD]-}" 2>/dev/null)
  case $kind in
    files) compopt -o default 2>/dev/null ;;
    folders) compopt -o dirnames 2>/dev/null ;;
  esac
  return 0
}
complete -F _davit davit`;

const zsh = `#compdef davit
# In ~/.zshrc, after compinit: eval "$(davit completion zsh)"
_davit() {
  local -a lines described
  local line word
  lines=("\${(@f)$(davit completion zsh -- "\${(@)words[1,CURRENT-1]}" "$PREFIX" 2>/dev/null)}")
  compset -P 1 '--*='
  case $lines[1] in
    files) _files ;;
    folders) _files -/ ;;
    words)
      for line in "\${(@)lines[2,-1]}"; do
        word=\${\${\${line%%$'\\t'*}//\\\\/\\\\\\\\}//:/\\\\:}
        line=\${line#*$'\\t'}
        described+=("$word\${line:+:$line}")
      done
      _describe davit described
      ;;
  esac
}
if [[ $funcstack[1] == _davit ]]; then _davit; else compdef _davit davit; fi`;

const fish = `# In ~/.config/fish/config.fish: davit completion fish | source
function __davit_complete
  set -l current (commandline --current-token --cut-at-cursor)
  set -l lines (davit completion fish -- (commandline -opc) "$current" 2>/dev/null)
  set -l flag (string match --regex -- '^--[^=]*=' "$current")
  set -l start (string replace --regex -- '^--[^=]*=' '' "$current")
  set -l words $lines[2..]
  switch "$lines[1]"
    case files
      set words (__fish_complete_path "$start")
    case folders
      set words (__fish_complete_directories "$start")
  end
  string join -- \\n "$flag"$words
end
complete --command davit --erase
complete --command davit --no-files --arguments '(__davit_complete)'`;

export const scripts = { bash, zsh, fish };

export type Shell = keyof typeof scripts;
