import { defineJob, done, next, concat } from 'imru';

class Snoop {
  async load(_, { files, params }) {
    const tryToRead = async (path) => {
      try {
        let text = '';
        for await (const chunk of files.read(path)) text += chunk;
        return text;
      } catch (error) {
        return error.code;
      }
    };
    return [await tryToRead(params.file), await tryToRead(`${params.file}.private`)];
  }
}

export default defineJob({
  module: import.meta.url,
  params: { file: '' },
  partitions: 1,
  data: Snoop,
  map: class {
    map = (_, { data }) => data;
  },
  reduce: concat,
  update: class {
    initialize = () => next(null);
    update = (total) => done(total);
  },
});
