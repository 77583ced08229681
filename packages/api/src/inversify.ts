// The build puts all of Inversify into this one file: importing its hundreds of modules takes 200 ms.
export * from 'inversify';
