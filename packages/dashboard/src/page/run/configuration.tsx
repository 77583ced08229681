import type { Configuration } from '../../views/configuration.js';
import { Card, Facts, Loading, Values } from '../parts.js';
import { useView } from '../use-view.js';

const flagOf = (setting: string): string => `--${setting.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;

export function ConfigurationTab({ runId }: { runId: string }) {
  const { data, error } = useView<Configuration>(`runs/${runId}/configuration`);
  if (!data) return <Loading error={error} />;
  const { job, module, cwd, runtime = 'local', platform, partitions, settings } = data.record;
  return (
    <>
      <div class="columns">
        <Values title="Parameters" values={data.params} none="The job has none." />
        <Values
          title="Settings"
          values={Object.entries(settings).map(([name, value]) => [flagOf(name), value])}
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
            ['Runtime', runtime],
            ['Platform', platform],
          ]}
        />
      </Card>
    </>
  );
}
