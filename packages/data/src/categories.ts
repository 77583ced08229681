import { POINT, isNumber, list, nameKey, quote, spell, truthOf, valueOf } from '#cells';
import type { Categories, CellRule, NumberFormat, Source } from '#cells';
import { UNDECODED } from './cell.js';
import { isCode } from './dense/column-type.js';
import type { Notices } from './table.js';

/** So many values are looked over for slips, and have their places remembered. */
const CHECKED = 10_000;

/** Gathers the distinct values of one column, or under a schema those that it does not have. */
export class CategorySurvey {
  /** Some that look like numbers or truths were typed as text. */
  typedText = false;
  private readonly found = new Set<unknown>();
  /** Cells that need no second look, though they are not spelled as in `found`. */
  private readonly cells = new Set<unknown>();
  private readonly firsts = new Map<string, { where: string; format: NumberFormat }>();
  private format = POINT;

  constructor(
    private readonly rule: CellRule,
    private readonly kind: 'class' | 'category',
  ) {}

  get size(): number {
    return this.found.size;
  }

  texts(): string[] {
    return [...this.found] as string[];
  }

  /** Whether `add` would learn nothing from the cell. */
  has(cell: unknown): boolean {
    return this.cells.has(cell) || this.found.has(cell) || (this.rule.categories !== undefined && this.size >= CHECKED);
  }

  /** For a cell that is missing, or that the schema has. */
  pass(cell: unknown): void {
    if (typeof cell !== 'object' || cell === null) this.cells.add(cell);
  }

  add(cell: unknown, { format, typed }: Source, where: () => string): void {
    const text = spell(cell)!.trim().normalize();
    if (text !== cell) this.pass(cell);
    if (typed && typeof cell === 'string') this.typedText ||= isNumber(text) || truthOf(text) !== undefined;
    if (this.found.has(text)) return;
    this.found.add(text);
    this.format = format;
    if (this.firsts.size < CHECKED) this.firsts.set(text, { where: where(), format });
  }

  finish(logger: Notices): { categories: Categories; text?: CellRule['text'] } {
    const { rule, kind } = this;
    const texts = this.texts();
    const warn = (text: string, problem: string) => {
      const where = this.firsts.get(text)?.where;
      logger.warn(`${where ? `${where}, ` : ''}column ${quote(rule.name)}: ${problem}`);
    };
    if (rule.categories) {
      const effect = kind === 'class' ? 'which no prediction can match' : 'which count as none of its categories';
      if (texts.length > 0) warn(texts[0]!, `the model has not seen ${list(texts.map(quote))}, ${effect}`);
      return { categories: rule.categories, text: rule.text };
    }

    const numberIn = (text: string) => valueOf(text, this.firsts.get(text)?.format ?? this.format);
    if (texts.some((text) => Number.isNaN(numberIn(text)))) {
      this.warnOfSlips(warn);
      return { categories: texts.sort(), text: rule.text };
    }
    const numbers = texts.map((text) => ({ text, value: numberIn(text) }));
    numbers.sort((a, b) => a.value - b.value || (a.text < b.text ? -1 : 1));
    const text = rule.text ?? (this.typedText ? 'typed' : undefined);
    // Programs write an exponent with a sign or after a fraction, so 12E3 is a code too.
    if (text || texts.some((spelled) => isCode(spelled) || /^\d+e\d+$/i.test(spelled)))
      return { categories: numbers.map((number) => number.text), text };
    const merged = numbers.findIndex(({ value }, i) => value === numbers[i - 1]?.value);
    if (merged > 0) {
      const [one, other] = [numbers[merged - 1]!.text, numbers[merged]!.text];
      warn(
        other,
        `${quote(one)} and ${quote(other)} are one number, and so one ${kind}; to keep them apart, name the column in --text`,
      );
    }
    return { categories: [...new Set(numbers.map(({ value }) => value))] };
  }

  private warnOfSlips(warn: (text: string, problem: string) => void): void {
    const { kind, firsts } = this;
    const texts = [...firsts.keys()];
    // It is no error, since sound UTF-8 may also hold this character, left by an earlier conversion.
    const garbled = texts.find((text) => text.includes(UNDECODED));
    if (garbled) {
      warn(
        garbled,
        `${quote(garbled)} has lost a letter, so unlike names may count as one ${kind}; save the file as UTF-8`,
      );
    }
    if (this.rule.text) return;
    const words = texts.filter((text) => !isNumber(text));
    if (words.length > 0 && 2 * words.length < texts.length && !this.typedText) {
      warn(words[0]!, `${quote(words[0]!)} is a ${kind} of its own among numbers; correct it if it is a slip`);
    }
    const spellings = new Map<string, string>();
    for (const text of texts) {
      const key = nameKey(text).replace(/\.$/, '');
      const twin = spellings.get(key);
      if (twin) return warn(text, `${quote(text)} is another ${kind} than ${quote(twin)}; correct it if they are one`);
      spellings.set(key, text);
    }
  }
}
