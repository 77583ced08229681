import { flagOf } from '#text';
import type { Configuration } from '../../views/configuration.js';
import { Card, Facts, Loading, Values } from '../parts.js';
import { useView } from '../use-view.js';

type Setting = string | number | boolean;

function nowAndFirst(now: Setting = 'the default', first: Setting = 'the default'): string {
  return now === first ? String(now) : `${now} (since a resume; at first ${first})`;
}

export function ConfigurationTab({ runId, live }: { runId: string; live: boolean }) {
  const { data, error } = useView<Configuration>(`runs/${runId}/configuration`, live ? 2000 : undefined);
  if (!data) return <Loading error={error} />;
  const { record, latest } = data;
  const { job, module, cwd, platform, partitions } = record;
  const settings = Object.keys({ ...record.settings, ...latest.settings });
  return (
    <>
      <div class="columns">
        <Values title="Parameters" values={data.params} none="The job has none." />
        <Values
          title="Settings"
          values={settings.map((name) => [flagOf(name), nowAndFirst(latest.settings[name], record.settings[name])])}
          none="All are the defaults."
        />
      </div>
      <Card title="Job">
        <Facts
          items={[
            ['Name', job],
            ['Module', <code>{module}</code>],
            ['Working directory', <code>{cwd}</code>],
            ['Partitions', partitions],
            ['Seed', data.seed],
            ['Runtime', nowAndFirst(latest.runtime ?? 'local', record.runtime ?? 'local')],
            ['Platform', platform],
          ]}
        />
      </Card>
    </>
  );
}
