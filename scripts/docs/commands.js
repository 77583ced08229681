// docs/commands.md, from the definitions that `--help` prints.
import { createProgram } from '../../packages/cli/dist/program.js';
import { escapeMarkdown, headingLink } from './markdown.js';

const OWN_GROUP = 'Options:';

export async function commandsPage() {
  const program = await createProgram(['train', 'evaluate']);
  const commands = leavesOf(program);
  const firstUses = new Map();
  return [
    '# Commands',
    'Every command and flag, as `--help` prints them. In a project that has installed imru, type `npx imru`.',
    commands.map((it) => `- ${headingLink(nameOf(it))}: ${escapeMarkdown(it.description())}`).join('\n'),
    ...commands.flatMap((command) => sectionOf(command, firstUses)),
    '## Exit codes',
    /^Exit codes: (.*)/ms.exec(closingText(program))[1],
  ].join('\n\n');
}

const leavesOf = (command) => (command.commands.length > 0 ? command.commands.flatMap(leavesOf) : [command]);

const nameOf = (command) => (command.parent ? `${nameOf(command.parent)} ${command.name()}` : command.name());

const item = (term, help) => `- \`${term}\`: ${escapeMarkdown(help)}`;

/** A group of flags that several commands have is listed once. `firstUses` has, by its text, the command that did. */
function sectionOf(command, firstUses) {
  const [name, help, closing] = [nameOf(command), command.createHelp(), closingText(command)];
  const groups = new Map([[OWN_GROUP, command.registeredArguments.map((it) => item(it.name(), it.description))]]);
  for (const option of help.visibleOptions(command).filter(({ long }) => long !== '--help')) {
    const title = option.helpGroupHeading ?? OWN_GROUP;
    groups.set(title, [...(groups.get(title) ?? []), item(option.flags, help.optionDescription(option))]);
  }
  const blocks = [...groups].map(([title, items]) => {
    const list = items.join('\n');
    if (title === OWN_GROUP) return list;
    if (firstUses.has(list)) return `**${title}** as for ${headingLink(firstUses.get(list))}.`;
    firstUses.set(list, name);
    return `**${title}**\n\n${list}`;
  });
  const usage = `\`${help.commandUsage(command)}\`: ${escapeMarkdown(command.description())}.`;
  return [`## ${name}`, usage, ...blocks, closing && `\`\`\`text\n${closing}\n\`\`\``];
}

/** What `addHelpText` adds after the flags, which commander keeps as a listener. */
function closingText(command) {
  let text = '';
  command.emit('afterHelp', { command, error: false, write: (piece) => (text += piece) });
  return text.trim();
}
